#pragma once

#include <algorithm>
#include <cmath>

namespace gridmate::jobs {

/// Finds how much work one worker should be given at a time, from how long its tasks take.
class Pace {
 public:
  /// `merging`: a task of twice the subtrees may take much less than twice the time.
  Pace(double first_work, bool merging) : limit_(first_work), merging_(merging) {}

  double limit() const { return limit_; }

  void learn(double work, double seconds, double wanted_seconds) {
    least_seconds_ = std::min(least_seconds_, seconds);
    if (merging_) wanted_seconds = std::max(wanted_seconds, kTimesTheLeast * least_seconds_);
    const double factor = mostly_shared(work, seconds)
                              ? kStep
                              : std::clamp(wanted_seconds / seconds, 1 / kStep, kStep);
    // A quick task may have been small for want of work.
    limit_ = seconds < wanted_seconds ? std::max(limit_, work * factor) : work * factor;
    last_work_ = work;
    last_seconds_ = seconds;
  }

 private:
  static constexpr double kStep = 4;

  /// The quickest task did little but walk the top of its tree, which every slice has to.
  static constexpr double kTimesTheLeast = 24;

  /// In a deep tree of few positions, each subtree reaches most of them. A task then takes long
  /// however small it is, and small tasks would repeat that work without end.
  bool mostly_shared(double work, double seconds) const {
    if (!merging_) return false;
    if (last_work_ == 0) return true;  // only a task of another size can tell
    const double doublings = std::log2(work / last_work_);
    return std::abs(doublings) >= 1 && std::log2(seconds / last_seconds_) / doublings < 0.5;
  }

  double limit_;
  bool merging_;
  double least_seconds_ = HUGE_VAL;
  double last_work_ = 0;
  double last_seconds_ = 0;
};

}  // namespace gridmate::jobs
