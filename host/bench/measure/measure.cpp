// A device first climbs each unit's ladder as far as it can in good time. Then it goes round all
// the sizes that it reached, the small ones too: any two devices have a size in common, and a
// disturbance spoils a sample of each unit rather than all samples of one.

#include "host/bench/measure/measure.hpp"

#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>

#include "host/bench/measure/log.hpp"
#include "host/bench/measure/memory_check.hpp"
#include "host/bench/measure/nvml.hpp"
#include "host/bench/measure/stopwatch.hpp"
#include "host/bench/measure/watchdog.hpp"
#include "host/bench/symptoms.hpp"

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

/// A CPU's verdict leans on `clock`, whose samples should be long beside a scheduler's turns.
constexpr double kClockSampleShare = 1;

constexpr double kReadingsInARun = 60;

/// Copies between GPUs come on top of the run's time.
double seconds_for_path(const Regimen& regimen) { return std::min(regimen.seconds / 16, 10.0); }

/// The work of one device.
class Workout {
 public:
  Workout(const Regimen& regimen, Log& log, const Heartbeat& heartbeat)
      : regimen_(regimen),
        longest_trial_(longest_trial(regimen)),
        log_(log),
        heartbeat_(heartbeat) {}

  void run(const Subject& subject) {
    open(subject);
    go_round();
  }

  void run_path(const Subject& subject) {
    regimen_ = {.seconds = seconds_for_path(regimen_)};
    log_.begin("opening the path to " + subject.result.peer_name);
    rig_ = subject.open_path(subject.result.peer_uuid);
    go_round();
  }

  void repeat(const Subject& subject, const Mistake& mistake) {
    const Unit* unit = find_unit(mistake.unit);
    if (unit != nullptr && unit->bound == Bound::kPath) {
      rig_ = subject.open_path(subject.result.peer_uuid);
    } else {
      open(subject);
    }
    if (unit == nullptr) {
      for (int round = 0; goes_on(round); ++round) fill_memory(HUGE_VAL);
      return;
    }
    log_.begin(*unit, mistake.size);
    const Trial trial = unit->prepare(rig_, mistake.size);
    if (!trial) return;
    for (int round = 0; goes_on(round); ++round) sample(*unit, mistake.size, trial, 1);
  }

  /// After a failure too, when the counts of ECC errors may explain it.
  void read_sensors() {
    if (!sensors_) return;
    sensors_->read(clock_.seconds());
    log_.set(sensors_->telemetry());
    next_reading_ = clock_.seconds() + regimen_.seconds / kReadingsInARun;
  }

 private:
  struct Ladder {
    const Unit& unit;
    std::vector<Trial> trials;  ///< for its first sizes
  };

  double seconds_left() const { return regimen_.seconds - clock_.seconds(); }
  bool goes_on(int round) const { return round < kLeastRounds || seconds_left() > 0; }

  /// The sensors are read on this thread, between samples: so the watchdog covers a driver that
  /// hangs in them, and they take no time from a trial.
  void open(const Subject& subject) {
    rig_ = subject.open();
    heartbeat_();
    const Identity& identity = subject.result.identity;
    if (identity.is_gpu()) sensors_.emplace(identity.pci_address);
    read_sensors();
  }

  void go_round() {
    heartbeat_();
    for (const Unit& unit : units()) {
      if ((unit.bound == Bound::kPath) == (rig_.peer != nullptr))
        ladders_.push_back({unit, climb(unit)});
    }
    for (int round = 0; goes_on(round); ++round) {
      if (regimen_.burn_in && round % kRoundsPerMemoryCheck == 0) fill_memory(seconds_left() / 2);
      for (const Ladder& ladder : ladders_) {
        if (goes_on(round)) sample_sizes(ladder);
      }
    }
  }

  void fill_memory(double seconds) {
    log_.begin_memory_check();
    log_.add(check_memory(*rig_.memory, seconds, heartbeat_));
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
      log_.begin(unit, size);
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
      const double share = large ? kLargeSampleShare : kSmallSampleShare;
      sample(unit, unit.sizes[rung], trials[rung],
             unit.bound == Bound::kClock ? kClockSampleShare : share);
    }
  }

  void sample(const Unit& unit, std::uint64_t size, const Trial& trial, double share) {
    log_.begin(unit, size);
    log_.add(unit, size, rate(trial, longest_trial_ * share));
    if (clock_.seconds() >= next_reading_) read_sensors();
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
  std::optional<Sensors> sensors_;
  double next_reading_ = 0;
  Rig rig_;
  std::vector<Ladder> ladders_;
};

/// It must own all that it uses: see run_watched().
using Exercise = std::function<void(Workout&)>;

void work_out(const Exercise& exercise, const Regimen& regimen, Log& log,
              const Heartbeat& heartbeat) {
  // It is closed after a failure is logged, as that may hang too.
  Workout workout(regimen, log, heartbeat);
  try {
    exercise(workout);
  } catch (const WrongAnswer& wrong) {
    log.fail(wrong);
  } catch (const OutOfReach& obstacle) {
    log.warn(fmt::format("could not copy to {}: {}", log.result().peer_name, obstacle.what()));
  } catch (const std::exception& fault) {
    log.fail(Status::kFault, "faulted", fault.what());
  }
  log.begin("its end");
  workout.read_sensors();
}

DeviceResult watch(const Subject& subject, const Regimen& regimen, const Exercise& exercise,
                   const std::function<void()>& while_waiting) {
  const auto log = std::make_shared<Log>(subject);
  const auto work = [=, threads =
                            tbb::this_task_arena::max_concurrency()](const Heartbeat& heartbeat) {
    tbb::task_arena(threads).execute([&] { work_out(exercise, regimen, *log, heartbeat); });
  };
  if (!run_watched(work, regimen.patience, while_waiting)) {
    log->fail(Status::kHung, "hung", fmt::format("no answer for {} s", regimen.patience));
  }
  return log->result();
}

DeviceResult with_warnings(DeviceResult result) {
  if (result.memory.checked_bytes < result.memory.free_bytes) {
    result.warnings.push_back(fmt::format("had time to fill only {}: a longer {} checks more",
                                          describe(result.memory), spelt(OptionName{"burn_in"})));
  }
  // A lone GPU has no others to be slower than.
  for (const Symptom& symptom : symptoms_of(result.telemetry)) {
    if (symptom.is_defect || symptom.is_of_link)
      result.warnings.push_back("needs a look: " + symptom.text);
  }
  return result;
}

}  // namespace

DeviceResult measure(const Subject& subject, const Regimen& regimen,
                     const std::function<void()>& while_waiting) {
  return with_warnings(watch(
      subject, regimen, [=](Workout& workout) { workout.run(subject); }, while_waiting));
}

DeviceResult measure_path(const Subject& subject, const Regimen& regimen,
                          const std::function<void()>& while_waiting) {
  return watch(
      subject, regimen, [=](Workout& workout) { workout.run_path(subject); }, while_waiting);
}

DeviceResult repeat(const Subject& subject, const Mistake& mistake, const Regimen& regimen,
                    const std::function<void()>& while_waiting) {
  return with_warnings(watch(
      subject, regimen, [=](Workout& workout) { workout.repeat(subject, mistake); },
      while_waiting));
}

}  // namespace gridmate::jobs::bench
