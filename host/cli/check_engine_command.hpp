#pragma once

#include "host/cli/command.hpp"
#include "host/jobs/engine_check/check.hpp"

namespace gridmate::cli {

struct CheckEngineOptions {
  std::vector<std::string> suites;
  jobs::EngineCheckOptions job;
};

/// Prints a report for people, or a row for each finding if a file or a format is named.
ExitStatus run_check_engine(const CheckEngineOptions& command, const SharedOptions& shared);

}  // namespace gridmate::cli
