// A device first climbs each unit's ladder as far as it can in good time. Then it goes round all
// the sizes that it reached, the small ones too: any two devices have a size in common, and a
// disturbance spoils a sample of each unit rather than all samples of one.

#include "host/bench/measure/measure.hpp"

#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "host/bench/measure/trials.hpp"
#include "host/bench/measure/units.hpp"
#include "host/bench/verdict.hpp"

#ifdef GRIDMATE_HAS_NVML
#include "host/bench/measure/nvml.hpp"
#endif

namespace gridmate::jobs::bench {
namespace {

#ifndef GRIDMATE_HAS_NVML
struct Sensors {
  explicit Sensors(const std::string& /*pci_address*/) {}
  void read(double /*seconds*/) {}
  static Telemetry telemetry() { return {.trouble = "this gridmate was built without nvml.h"}; }
};
#endif

/// What a device has done so far. It can be read while the device's thread hangs.
class Log {
 public:
  explicit Log(const BenchDevice& bench_device)
      : result_(bench_device.result), work_(bench_device.setting) {}

  /// `step` completes "hung in ...".
  void begin(std::string step, std::string_view unit = {}, std::uint64_t size = 0) {
    const std::scoped_lock lock(mutex_);
    step_ = std::move(step);
    work_.unit = unit;
    work_.size = size;
  }

  void begin(const Unit& unit, std::uint64_t size) {
    const std::string way = unit.bound == Bound::kPath ? " to " + result_.peer_name : "";
    begin(fmt::format("{} ({}){}", unit.name, unit.describe(size), way), unit.name, size);
  }

  void add(const Unit& unit, std::uint64_t size, double rate) {
    const std::scoped_lock lock(mutex_);
    rates_[{&unit, size}].push_back(rate);
  }

  void add(const MemoryCoverage& pass) {
    const std::scoped_lock lock(mutex_);
    if (pass.checked_bytes > result_.memory.checked_bytes) result_.memory = pass;
  }

  void set(const Telemetry& telemetry) {
    const std::scoped_lock lock(mutex_);
    result_.telemetry = telemetry;
  }

  void warn(std::string warning) {
    const std::scoped_lock lock(mutex_);
    result_.warnings.push_back(std::move(warning));
  }

  /// Only the first failure counts: any other follows from it.
  void fail(Status status, std::string_view what, std::string_view cause) {
    const std::scoped_lock lock(mutex_);
    if (result_.is_sound()) result_.fail(status, fmt::format("{} in {}: {}", what, step_, cause));
  }

  void fail(const WrongAnswer& wrong) {
    fail(Status::kWrong, "gave a wrong answer", wrong.what());
    const std::scoped_lock lock(mutex_);
    work_.evidence = *wrong.evidence;
    if (result_.status == Status::kWrong) result_.mistake = work_;
  }

  DeviceResult result() {
    const std::scoped_lock lock(mutex_);
    DeviceResult result = result_;
    for (const auto& [key, rates] : rates_) {
      result.measurements.push_back(summarise(key.first->name, key.second, rates));
    }
    return result;
  }

 private:
  std::mutex mutex_;
  DeviceResult result_;
  Mistake work_;
  std::string step_ = "its start";
  std::map<std::pair<const Unit*, std::uint64_t>, std::vector<double>> rates_;
};

constexpr int kLeastRounds = 3;
constexpr int kRoundsPerMemoryCheck = 16;

/// A trial is meant to be a small part of the run, and far too short to be taken for a hang.
double longest_trial(const RunPlan& plan) {
  return std::min({plan.seconds / 64, plan.patience / 8, 0.5});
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
double seconds_for_path(const RunPlan& plan) { return std::min(plan.seconds / 16, 10.0); }

/// The work of one device.
class DeviceRun {
 public:
  DeviceRun(const RunPlan& plan, Log& log, const Heartbeat& heartbeat)
      : plan_(plan), longest_trial_(longest_trial(plan)), log_(log), heartbeat_(heartbeat) {}

  void run(const BenchDevice& bench_device) {
    open(bench_device);
    go_round();
  }

  void run_path(const BenchDevice& bench_device) {
    plan_ = {.seconds = seconds_for_path(plan_)};
    log_.begin("opening the path to " + bench_device.result.peer_name);
    opened_ = bench_device.open_path(bench_device.result.peer_uuid);
    go_round();
  }

  void repeat(const BenchDevice& bench_device, const Mistake& mistake) {
    const Unit* unit = find_unit(mistake.unit);
    if (unit != nullptr && unit->bound == Bound::kPath) {
      opened_ = bench_device.open_path(bench_device.result.peer_uuid);
    } else {
      open(bench_device);
    }
    if (unit == nullptr) {
      for (int round = 0; goes_on(round); ++round) fill_memory(HUGE_VAL);
      return;
    }
    log_.begin(*unit, mistake.size);
    const Trial trial = unit->prepare(opened_, mistake.size);
    if (!trial) return;
    for (int round = 0; goes_on(round); ++round) sample(*unit, mistake.size, trial, 1);
  }

  /// After a failure too, when the counts of ECC errors may explain it.
  void read_sensors() {
    if (!sensors_) return;
    sensors_->read(clock_.seconds());
    log_.set(sensors_->telemetry());
    next_reading_ = clock_.seconds() + plan_.seconds / kReadingsInARun;
  }

 private:
  struct Ladder {
    const Unit& unit;
    std::vector<Trial> trials;  ///< for its first sizes
  };

  double seconds_left() const { return plan_.seconds - clock_.seconds(); }
  bool goes_on(int round) const { return round < kLeastRounds || seconds_left() > 0; }

  /// The sensors are read on this thread, between samples: so the watchdog covers a driver that
  /// hangs in them, and they take no time from a trial.
  void open(const BenchDevice& bench_device) {
    opened_ = bench_device.open();
    heartbeat_();
    const Identity& identity = bench_device.result.identity;
    if (identity.is_gpu()) sensors_.emplace(identity.pci_address);
    read_sensors();
  }

  void go_round() {
    heartbeat_();
    for (const Unit& unit : units()) {
      if ((unit.bound == Bound::kPath) == (opened_.peer != nullptr))
        ladders_.push_back({unit, climb(unit)});
    }
    for (int round = 0; goes_on(round); ++round) {
      if (plan_.burn_in && round % kRoundsPerMemoryCheck == 0) fill_memory(seconds_left() / 2);
      for (const Ladder& ladder : ladders_) {
        if (goes_on(round)) sample_sizes(ladder);
      }
    }
  }

  void fill_memory(double seconds) {
    log_.begin("the check of its memory", kMemoryCheck);
    log_.add(check_memory(*opened_.memory, seconds, heartbeat_));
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
      Trial trial = unit.prepare(opened_, size);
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
  RunPlan plan_;
  double longest_trial_;
  Log& log_;
  const Heartbeat& heartbeat_;
  std::optional<Sensors> sensors_;
  double next_reading_ = 0;
  OpenDevice opened_;
  std::vector<Ladder> ladders_;
};

/// It must own all that it uses: see run_watched().
using DeviceWork = std::function<void(DeviceRun&)>;

void run_logged(const DeviceWork& device_work, const RunPlan& plan, Log& log,
                const Heartbeat& heartbeat) {
  // It is closed after a failure is logged, as that may hang too.
  DeviceRun device_run(plan, log, heartbeat);
  try {
    device_work(device_run);
  } catch (const WrongAnswer& wrong) {
    log.fail(wrong);
  } catch (const OutOfReach& obstacle) {
    log.warn(fmt::format("could not copy to {}: {}", log.result().peer_name, obstacle.what()));
  } catch (const std::exception& fault) {
    log.fail(Status::kFault, "faulted", fault.what());
  }
  log.begin("its end");
  device_run.read_sensors();
}

DeviceResult watch(const BenchDevice& bench_device, const RunPlan& plan,
                   const DeviceWork& device_work, const std::function<void()>& while_waiting) {
  const auto log = std::make_shared<Log>(bench_device);
  const auto work = [=, threads =
                            tbb::this_task_arena::max_concurrency()](const Heartbeat& heartbeat) {
    tbb::task_arena(threads).execute([&] { run_logged(device_work, plan, *log, heartbeat); });
  };
  if (!run_watched(work, plan.patience, while_waiting)) {
    log->fail(Status::kHung, "hung", fmt::format("no answer for {} s", plan.patience));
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

DeviceResult measure(const BenchDevice& bench_device, const RunPlan& plan,
                     const std::function<void()>& while_waiting) {
  return with_warnings(watch(
      bench_device, plan, [=](DeviceRun& device_run) { device_run.run(bench_device); },
      while_waiting));
}

DeviceResult measure_path(const BenchDevice& bench_device, const RunPlan& plan,
                          const std::function<void()>& while_waiting) {
  return watch(
      bench_device, plan, [=](DeviceRun& device_run) { device_run.run_path(bench_device); },
      while_waiting);
}

DeviceResult repeat(const BenchDevice& bench_device, const Mistake& mistake, const RunPlan& plan,
                    const std::function<void()>& while_waiting) {
  return with_warnings(watch(
      bench_device, plan, [=](DeviceRun& device_run) { device_run.repeat(bench_device, mistake); },
      while_waiting));
}

}  // namespace gridmate::jobs::bench
