// Where a job's CPU time goes. Each thread reads its own clock, and only while a Timings exists.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gridmate::system {

/// The time on the wall since it was made.
class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

enum class Pace : std::uint8_t {
  kInOrder,  ///< only one thread can do it at a time
  kInParallel,
};

/// Counts this thread's CPU time towards a step while it lives. The time of a step within it
/// belongs to that step alone.
class TimedStep {
 public:
  /// `name` is a literal. With an empty one, the time belongs to no step.
  TimedStep(std::string_view name, Pace pace);
  TimedStep(const TimedStep&) = delete;
  TimedStep& operator=(const TimedStep&) = delete;
  ~TimedStep();

  /// That of this thread's innermost step, for work that it shares with other threads.
  static std::string_view current_name();

 private:
  std::string_view name_;
  Pace pace_;
  bool is_timed_;
  TimedStep* outer_ = nullptr;
  std::chrono::nanoseconds start_{};  ///< later by the time of each step within it
};

struct StepTime {
  std::string_view name;
  Pace pace = Pace::kInParallel;
  double cpu_seconds = 0;
};

/// The steps of the whole process, from now on.
class Timings {
 public:
  Timings();
  Timings(const Timings&) = delete;
  Timings& operator=(const Timings&) = delete;
  ~Timings();

  /// Those that have ended so far. The last, "other", is the rest of the process's CPU time.
  std::vector<StepTime> steps() const;

  double wall_seconds() const { return wall_.seconds(); }

 private:
  std::vector<StepTime> before_;
  Stopwatch wall_;
};

std::string to_json(const std::vector<StepTime>& steps);

/// Says which of `steps` has held a job back that took `wall_seconds` on `threads`.
std::string limit_text(const std::vector<StepTime>& steps, double wall_seconds,
                       std::size_t threads);

}  // namespace gridmate::system
