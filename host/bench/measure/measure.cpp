// A device first climbs each unit's ladder as far as it can in good time. Then it goes round all
// the sizes that it reached, the small ones too: any two devices have a size in common, and a
// disturbance spoils a sample of each unit rather than all samples of one.

#include "host/bench/measure/measure.hpp"

#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "host/bench/measure/memory_check.hpp"
#include "host/bench/measure/stopwatch.hpp"
#include "host/bench/measure/watchdog.hpp"

namespace gridmate::jobs::bench {
namespace {

constexpr int kLeastRounds = 3;
constexpr int kRoundsPerMemoryCheck = 16;

/// A trial is meant to be a small part of the run, and far too short to be taken for a hang.
double longest_trial(const Regimen& regimen) {
  return std::min({regimen.seconds / 64, regimen.patience / 8, 0.5});
}

/// A sample repeats its trial for this share of the longest. The small sizes matter only beside a
/// far slower device, where noise hides nothing.
constexpr std::size_t kLargeSizes = 2;
constexpr double kLargeSampleShare = 1.0 / 4;
constexpr double kSmallSampleShare = 1.0 / 32;

/// What a device has done so far. It can be read while the device's thread hangs.
class Log {
 public:
  explicit Log(DeviceResult result) : result_(std::move(result)) {}

  /// `step` completes "hung in ...".
  void begin(std::string step) {
    const std::scoped_lock lock(mutex_);
    step_ = std::move(step);
  }

  void add(const Unit& unit, std::uint64_t size, double rate) {
    const std::scoped_lock lock(mutex_);
    rates_[{&unit, size}].push_back(rate);
  }

  void add(const MemoryCoverage& pass) {
    const std::scoped_lock lock(mutex_);
    if (pass.checked_bytes > result_.memory.checked_bytes) result_.memory = pass;
  }

  /// Only the first failure counts: any other follows from it.
  void fail(Status status, std::string_view what, std::string_view cause) {
    const std::scoped_lock lock(mutex_);
    if (result_.is_sound()) result_.fail(status, fmt::format("{} in {}: {}", what, step_, cause));
  }

  DeviceResult result() {
    const std::scoped_lock lock(mutex_);
    DeviceResult result = result_;
    if (result.memory.checked_bytes < result.memory.free_bytes) {
      result.warnings.push_back(fmt::format("had time to fill only {}: a longer {} checks more",
                                            describe(result.memory), spelt(OptionName{"burn_in"})));
    }
    for (const auto& [key, rates] : rates_) {
      result.measurements.push_back(summarise(key.first->name, key.second, rates));
    }
    return result;
  }

 private:
  std::mutex mutex_;
  DeviceResult result_;
  std::string step_ = "its start";
  std::map<std::pair<const Unit*, std::uint64_t>, std::vector<double>> rates_;
};

/// The work of one device.
class Workout {
 public:
  Workout(const Regimen& regimen, Log& log, const Heartbeat& heartbeat)
      : regimen_(regimen),
        longest_trial_(longest_trial(regimen)),
        log_(log),
        heartbeat_(heartbeat) {}

  void run(const Subject& subject) {
    rig_ = subject.open();
    heartbeat_();
    for (const Unit& unit : units()) ladders_.push_back({unit, climb(unit)});
    for (int round = 0; goes_on(round); ++round) {
      if (regimen_.burn_in && round % kRoundsPerMemoryCheck == 0) {
        log_.begin("the check of its memory");
        log_.add(check_memory(*rig_.memory, seconds_left() / 2, heartbeat_));
      }
      for (const Ladder& ladder : ladders_) {
        if (goes_on(round)) sample_sizes(ladder);
      }
    }
    log_.begin("its end");
  }

 private:
  struct Ladder {
    const Unit& unit;
    std::vector<Trial> trials;  ///< for its first sizes
  };

  double seconds_left() const { return regimen_.seconds - clock_.seconds(); }
  bool goes_on(int round) const { return round < kLeastRounds || seconds_left() > 0; }

  void begin(const Unit& unit, std::uint64_t size) {
    log_.begin(fmt::format("{} ({})", unit.name, unit.describe(size)));
  }

  /// It gets several tries: the first may have to load kernels, and any may be disturbed.
  bool leaves_time_for_more(const Trial& trial, double growth) {
    const Stopwatch all;
    for (int tries = 0; tries < 2 || all.seconds() < longest_trial_; ++tries) {
      const Stopwatch one;
      trial();
      heartbeat_();
      if (one.seconds() * growth <= longest_trial_) return true;
    }
    return false;
  }

  /// Also warms the device up, so none of its times are kept.
  std::vector<Trial> climb(const Unit& unit) {
    std::vector<Trial> trials;
    for (const std::uint64_t size : unit.sizes) {
      begin(unit, size);
      Trial trial = unit.prepare(rig_, size);
      if (!trial) break;
      trials.push_back(std::move(trial));
      if (!leaves_time_for_more(trials.back(), unit.growth)) break;
    }
    return trials;
  }

  void sample_sizes(const Ladder& ladder) {
    const auto& [unit, trials] = ladder;
    for (std::size_t rung = 0; rung < trials.size(); ++rung) {
      const bool large = rung + kLargeSizes >= trials.size();
      begin(unit, unit.sizes[rung]);
      log_.add(
          unit, unit.sizes[rung],
          rate(trials[rung], longest_trial_ * (large ? kLargeSampleShare : kSmallSampleShare)));
    }
  }

  double rate(const Trial& trial, double seconds) {
    Timing total;
    for (const Stopwatch watch; total.seconds == 0 || watch.seconds() < seconds; heartbeat_()) {
      const Timing timing = trial();
      total.items += timing.items;
      total.seconds += timing.seconds;
    }
    return static_cast<double>(total.items) / total.seconds;
  }

  Stopwatch clock_;
  Regimen regimen_;
  double longest_trial_;
  Log& log_;
  const Heartbeat& heartbeat_;
  Rig rig_;
  std::vector<Ladder> ladders_;
};

void work_out(const Subject& subject, const Regimen& regimen, Log& log,
              const Heartbeat& heartbeat) {
  Workout workout(regimen, log,
                  heartbeat);  // closed after a failure is logged, as that may hang too
  try {
    workout.run(subject);
  } catch (const WrongAnswer& wrong) {
    log.fail(Status::kWrong, "gave a wrong answer", wrong.what());
  } catch (const std::exception& fault) {
    log.fail(Status::kFault, "faulted", fault.what());
  }
}

}  // namespace

DeviceResult measure(const Subject& subject, const Regimen& regimen,
                     const std::function<void()>& while_waiting) {
  const auto log = std::make_shared<Log>(subject.result);
  const auto work = [=, threads =
                            tbb::this_task_arena::max_concurrency()](const Heartbeat& heartbeat) {
    tbb::task_arena(threads).execute([&] { work_out(subject, regimen, *log, heartbeat); });
  };
  if (!run_watched(work, regimen.patience, while_waiting)) {
    log->fail(Status::kHung, "hung", fmt::format("no answer for {} s", regimen.patience));
  }
  return log->result();
}

}  // namespace gridmate::jobs::bench
