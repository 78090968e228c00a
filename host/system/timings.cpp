#include "host/system/timings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <mutex>
#include <utility>

#include "host/system/wording.hpp"

namespace gridmate::system {
namespace {

std::chrono::nanoseconds read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

double in_seconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double>(time).count();
}

StepTime& find_or_add(std::vector<StepTime>& steps, std::string_view name, Pace pace) {
  const auto found = std::ranges::find_if(
      steps, [&](const StepTime& step) { return step.name == name && step.pace == pace; });
  return found != steps.end() ? *found : steps.emplace_back(StepTime{name, pace});
}

double sum_of(const std::vector<StepTime>& steps) {
  double seconds = 0;
  for (const StepTime& step : steps) seconds += step.cpu_seconds;
  return seconds;
}

class StepTotals {
 public:
  void add(std::string_view name, Pace pace, double seconds) {
    const std::scoped_lock lock(mutex_);
    find_or_add(steps_, name, pace).cpu_seconds += seconds;
  }

  std::vector<StepTime> with_the_rest() {
    const std::scoped_lock lock(mutex_);
    std::vector<StepTime> steps = steps_;
    steps.push_back({"other", Pace::kInParallel,
                     in_seconds(read_clock(CLOCK_PROCESS_CPUTIME_ID)) - sum_of(steps_)});
    return steps;
  }

 private:
  std::mutex mutex_;
  std::vector<StepTime> steps_;
};

/// Never destroyed, since a thread may end its step while the process exits.
StepTotals& step_totals() {
  static auto* const totals = new StepTotals;
  return *totals;
}

std::atomic<int> live_timings = 0;
thread_local TimedStep* innermost_step = nullptr;

}  // namespace

TimedStep::TimedStep(std::string_view name, Pace pace)
    : name_(name),
      pace_(pace),
      is_timed_(live_timings.load(std::memory_order_relaxed) > 0 && !name.empty()) {
  if (!is_timed_) return;
  outer_ = std::exchange(innermost_step, this);
  start_ = read_clock(CLOCK_THREAD_CPUTIME_ID);
}

TimedStep::~TimedStep() {
  if (!is_timed_) return;
  const std::chrono::nanoseconds own = read_clock(CLOCK_THREAD_CPUTIME_ID) - start_;
  innermost_step = outer_;
  for (TimedStep* outer = outer_; outer != nullptr; outer = outer->outer_) outer->start_ += own;
  step_totals().add(name_, pace_, in_seconds(own));
}

std::string_view TimedStep::current_name() {
  return innermost_step != nullptr ? innermost_step->name_ : std::string_view();
}

Timings::Timings() : before_(step_totals().with_the_rest()) { ++live_timings; }

Timings::~Timings() { --live_timings; }

std::vector<StepTime> Timings::steps() const {
  std::vector<StepTime> steps = step_totals().with_the_rest();
  for (const StepTime& earlier : before_)
    find_or_add(steps, earlier.name, earlier.pace).cpu_seconds -= earlier.cpu_seconds;
  std::erase_if(steps, [](const StepTime& step) { return step.cpu_seconds <= 0; });
  return steps;
}

std::string to_json(const std::vector<StepTime>& steps) {
  std::vector<std::string> objects(steps.size());
  std::ranges::transform(steps, objects.begin(), [](const StepTime& step) {
    return fmt::format(R"(  {{"step": "{}", "in_order": {}, "cpu_seconds": {:.6f}}})", step.name,
                       step.pace == Pace::kInOrder, step.cpu_seconds);
  });
  return fmt::format("[\n{}\n]\n", fmt::join(objects, ",\n"));
}

std::string limit_text(const std::vector<StepTime>& steps, double wall_seconds,
                       std::size_t threads) {
  StepTime longest;
  StepTime longest_in_order;
  for (const StepTime& step : steps) {
    if (step.cpu_seconds > longest.cpu_seconds) longest = step;
    if (step.pace == Pace::kInOrder && step.cpu_seconds > longest_in_order.cpu_seconds)
      longest_in_order = step;
  }
  // A job lasts at least as long as each step in order, and as a thread's share of all steps.
  const double all = sum_of(steps);
  const double shared = all / static_cast<double>(threads);
  const bool is_in_order = longest_in_order.cpu_seconds > shared;
  const StepTime& limit = is_in_order ? longest_in_order : longest;
  const std::string share =
      fmt::format("{} of {} of CPU time", duration_text(limit.cpu_seconds), duration_text(all));
  if (2 * std::max(shared, longest_in_order.cpu_seconds) < wall_seconds) {
    return fmt::format(
        "the threads mostly waited, as for a GPU, a disk or a pipe; then the step '{}' limits the "
        "job: {}",
        limit.name, share);
  }
  return fmt::format("the step '{}' limits the job: {}, {}", limit.name, share,
                     limit.pace == Pace::kInOrder ? "on one thread at a time"
                                                  : "on " + counted(threads, "thread"));
}

}  // namespace gridmate::system
