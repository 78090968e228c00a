#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "host/system/job_context.hpp"

namespace gridmate::test {

/// Keeps what a job tells, as the command would word it.
class Listener {
 public:
  JobContext context(std::size_t memory = JobContext().memory) {
    return {.memory = memory,
            .on_progress =
                [this](const Progress& one) {
                  const std::scoped_lock lock(mutex_);
                  progress.push_back(one);
                },
            .on_diagnostic =
                [this](Severity severity, const Diagnostic& one) {
                  const std::scoped_lock lock(mutex_);
                  (severity == Severity::kFailedCheck ? failures : warnings)
                      .push_back(one.text(Spelling::kFlags));
                }};
  }

  std::vector<Progress> progress;
  std::vector<std::string> warnings;
  std::vector<std::string> failures;

 private:
  std::mutex mutex_;
};

}  // namespace gridmate::test
