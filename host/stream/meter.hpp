#pragma once

#include <algorithm>
#include <mutex>
#include <optional>
#include <string_view>

#include "host/system/job_context.hpp"

namespace gridmate::jobs {

/// Tells how far a stream has come, by the text that is done with. Reading runs ahead of that, and
/// by minutes where there are searches. Any thread may use it.
class Meter {
 public:
  explicit Meter(const JobContext& context) : context_(context) { context.advance({}); }

  /// That much more text has been taken, and so the input is read up to `share`.
  void take(double bytes, std::optional<double> share) {
    const std::scoped_lock lock(mutex_);
    taken_ += bytes;
    share_taken_ = std::max(share_taken_, share);
  }

  void finish(double bytes, double amount, std::string_view unit) {
    const std::scoped_lock lock(mutex_);
    finished_ += bytes;
    const double part = std::min(1.0, finished_ / std::max(taken_, 1.0));
    context_.advance(
        {share_taken_ ? std::optional(*share_taken_ * part) : std::nullopt, amount, unit});
  }

 private:
  const JobContext& context_;
  std::mutex mutex_;
  double taken_ = 0;
  double finished_ = 0;
  std::optional<double> share_taken_;
};

}  // namespace gridmate::jobs
