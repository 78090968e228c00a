#include "host/bench/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "host/bench/measure/measure.hpp"
#include "host/bench/measure/trials.hpp"
#include "host/bench/measure/units.hpp"
#include "host/bench/output/outputs.hpp"
#include "host/bench/verdict.hpp"
#include "host/cluster/worker_pool.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs::bench {
namespace {

constexpr double kTicksPerSecond = 10;

/// Ranks report once a second, and their own watchdogs know more, so those get the first word.
constexpr double kSecondsOfGrace = 3;

/// A failure is told at once if the verdict is further off than this.
constexpr double kLongWaitSeconds = 60;

/// One task for each device that is `due`, which takes its results so far. It also watches for a
/// whole rank that falls silent.
class EachOnce final : public Schedule {
 public:
  EachOnce(std::vector<DeviceResult>& all_devices, bool (*due)(const DeviceResult&),
           const RunPlan& plan, const Stopwatch& stopwatch, const JobContext& context)
      : all_devices_(all_devices),
        seconds_(plan.seconds),
        patience_(plan.patience + kSecondsOfGrace),
        context_(context),
        stopwatch_(stopwatch) {
    for (const DeviceResult& device : all_devices) states_.push_back({.done = !due(device)});
  }

  bool has_silent_rank() const { return has_silent_rank_; }

  bool finished() const override { return std::ranges::all_of(states_, &DeviceState::done); }

  std::optional<Bytes> next_task(std::size_t member) override {
    return states_[member].done ? std::nullopt
                                : std::optional(to_json(std::vector{all_devices_[member]}));
  }

  void on_answer(std::size_t member, const Bytes& answer) override {
    if (states_[member].done) return;
    all_devices_[member] = devices_in(answer).at(0);
    finish(member);
  }

  void on_loss(std::size_t /*member*/) override {}  // measure() makes a result of every fault

  bool replaces_silent_ranks() const override { return false; }

  void on_progress(std::size_t member, double /*share*/, double /*amount*/) override {
    states_[member].silent_ticks = 0;
  }

  void on_tick() override {
    for (std::size_t member = 0; member < states_.size(); ++member) {
      DeviceState& state = states_[member];
      if (state.done || ++state.silent_ticks < patience_ * kTicksPerSecond) continue;
      all_devices_[member].fail(Status::kHung,
                                fmt::format("hung: its rank was silent for {:g} s", patience_));
      has_silent_rank_ = true;
      finish(member);
    }
    context_.advance({std::min(1.0, stopwatch_.seconds() / seconds_)});
  }

 private:
  struct DeviceState {
    bool done = false;
    int silent_ticks = 0;
  };

  void finish(std::size_t member) {
    states_[member].done = true;
    if (seconds_ - stopwatch_.seconds() < kLongWaitSeconds) return;
    for (const std::string& line : all_devices_[member].findings()) context_.warn(line);
  }

  std::vector<DeviceResult>& all_devices_;
  double seconds_;
  double patience_;
  const JobContext& context_;
  const Stopwatch& stopwatch_;
  std::vector<DeviceState> states_;
  bool has_silent_rank_ = false;
};

bool is_unharmed(const DeviceResult& device) { return device.is_sound(); }
bool has_peer(const DeviceResult& device) { return !device.peer_uuid.empty(); }

/// The sound GPUs of each host make a ring, in which each sends to one and hears from one.
void choose_peers(std::vector<DeviceResult>& all_devices) {
  std::map<std::string, std::vector<DeviceResult*>> rings;
  for (DeviceResult& device : all_devices) {
    if (device.is_sound() && device.identity.is_gpu())
      rings[device.identity.host].push_back(&device);
  }
  for (auto& [host, ring] : rings) {
    // The same paths, however the ranks are laid out.
    std::ranges::stable_sort(ring, {},
                             [](const DeviceResult* gpu) { return gpu->identity.pci_address; });
    for (std::size_t place = 0; ring.size() > 1 && place < ring.size(); ++place) {
      const Identity& next = ring[(place + 1) % ring.size()]->identity;
      ring[place]->peer_name = next.name;
      ring[place]->peer_uuid = next.uuid;
    }
  }
}

Worker worker_for(const BenchDevice& bench_device, const RunPlan& plan) {
  const auto work = [&](const Bytes& task, const JobContext& of_task) {
    BenchDevice so_far = bench_device;
    so_far.result = devices_in(task).at(0);
    const auto while_waiting = [&] { of_task.advance({}); };
    return to_json(std::vector{has_peer(so_far.result) ? measure_path(so_far, plan, while_waiting)
                                                       : measure(so_far, plan, while_waiting)});
  };
  return {bench_device.result.identity.name, bench_device.result.identity.kind, work};
}

using Devices = std::vector<DeviceResult>;

/// The current one, unless the path is that of an ordinary file.
std::filesystem::path folder_of(const std::filesystem::path& path) {
  const bool special = path.native().starts_with("/dev/") || path.native().starts_with("/proc/");
  return special ? "" : path.parent_path();
}

bool is_missing(const DeviceResult& device) { return device.status == Status::kMissing; }

/// With no device at all there is no job, unless the job is to count them.
void check_devices(const Devices& all_devices, const BenchRequest& request,
                   const JobContext& context) {
  if (request.expected_devices == 0) {
    if (std::ranges::all_of(all_devices, is_missing))
      throw Error(all_devices.at(0).findings().at(0));
    return;
  }
  const std::size_t present = count_present(all_devices);
  if (present > request.expected_devices) {
    context.warn(fmt::format("found {}, more than the {} expected",
                             system::counted(present, "device"), request.expected_devices));
  }
  if (request.backend.kind == BackendKind::kAuto && present > 0 && !has_gpu(all_devices)) {
    context.warn("there is no GPU, so " + OptionName{"expect_devices"} + " counts CPUs; " +
                 OptionName{"backend"} + " cuda forbids that");
  }
}

std::string now_in_utc() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts))};
}

/// The level gives what the request leaves open.
RunPlan plan_of(const BenchRequest& request) {
  using namespace std::chrono_literals;
  using Seconds = std::chrono::duration<double>;
  constexpr std::array<std::chrono::milliseconds, kLevelNames.size()> kTimes{5s, 30s, 15min};
  const auto time = request.time.value_or(kTimes.at(static_cast<std::size_t>(request.level)));
  return {Seconds(time).count(), Seconds(request.timeout).count(),
          request.burn_in || request.level == Level::kLong};
}

/// As when the old run is of an earlier release.
void note_uncompared_units(const Results& results, const JobContext& context) {
  if (!results.old_run) return;
  std::vector<std::string_view> names;
  for (const Unit& unit : units()) {
    const auto goes_without = [&](const DeviceResult& device) {
      return !device.old_rates.empty() && device.largest_size(unit.name) > 0 &&
             std::ranges::count(device.old_rates, unit.name, &Measurement::unit) == 0;
    };
    if (std::ranges::any_of(results.devices, goes_without)) names.push_back(unit.name);
  }
  if (names.empty()) return;
  context.tell(Severity::kNote, fmt::format("{} has nothing to compare with for {}",
                                            results.old_run->file, fmt::join(names, ", ")));
}

/// The devices of the run that `results` is to be held to, which it then names. Throws if none of
/// them compares with any of its own.
std::vector<DeviceResult> open_old_run(const std::string& path, Results& results,
                                       const JobContext& context) {
  Results old = read_run(path, "compare with");
  std::vector<std::string> reasons;
  for (const DeviceResult& device : results.devices) {
    if (!device.is_sound() || !counterparts(device.identity, old.devices).empty()) continue;
    reasons.push_back(fmt::format("{} has no rates of {} or of its kind, {}", path,
                                  device.identity.name, device.identity.kind));
  }
  if (results.devices.empty()) throw Error("nothing to compare: the new run has no device");
  if (reasons.size() == results.devices.size())
    throw Error("nothing to compare: " + reasons.front());
  for (const std::string& reason : reasons) context.warn(reason);
  results.old_run = old.name();
  return std::move(old.devices);
}

/// Writes the outputs and tells the findings.
BenchReport conclude(Results results, const Scores& scores, Outputs& outputs,
                     const JobContext& context, Severity of_problems = Severity::kFailedCheck) {
  const bool written = outputs.write(results, scores, context);
  note_uncompared_units(results, context);
  tell_findings(results, of_problems, context);
  return {std::move(results), written};
}

}  // namespace

std::vector<DeviceResult> list_all_devices(Cluster& cluster,
                                           const std::vector<BenchDevice>& bench_devices) {
  if (!bench_devices.empty()) questions();  // now, so that no device's watchdog counts the time
  std::vector<DeviceResult> mine(bench_devices.size());
  std::ranges::transform(bench_devices, mine.begin(), &BenchDevice::result);
  std::vector<DeviceResult> all_devices;
  for (const Bytes& theirs : cluster.gather(to_json(mine))) {
    std::ranges::move(devices_in(theirs), std::back_inserter(all_devices));
  }
  return all_devices;
}

void measure_all(Cluster& cluster, const std::vector<BenchDevice>& bench_devices,
                 const RunPlan& plan, std::vector<DeviceResult>& all_devices,
                 const JobContext& context) {
  std::vector<Worker> workers;
  workers.reserve(bench_devices.size());
  for (const BenchDevice& bench_device : bench_devices)
    workers.push_back(worker_for(bench_device, plan));
  WorkerPool worker_pool(cluster, workers, context);
  if (!cluster.leads()) return worker_pool.serve();

  const Stopwatch stopwatch;
  EachOnce alone(all_devices, is_unharmed, plan, stopwatch, context);
  worker_pool.run(alone);

  // Copies between GPUs come last, so that they disturb no other unit, and no GPU is blamed for a
  // broken neighbour.
  choose_peers(all_devices);
  if (!alone.has_silent_rank()) {
    EachOnce in_rings(all_devices, has_peer, plan, stopwatch, context);
    worker_pool.run(in_rings);
  } else if (std::ranges::any_of(all_devices, has_peer)) {
    context.warn("copies between GPUs were left out, as a rank is silent");
  }
}

std::optional<BenchReport> run_bench(const BenchRequest& request, std::string_view version,
                                     Cluster& cluster, const JobContext& context) {
  const RunPlan plan = plan_of(request);
  const std::vector<BenchDevice> bench_devices = find_bench_devices(request.backend, plan.patience);
  Results results{.program_version = std::string(version),
                  .started = now_in_utc(),
                  .burn_in = plan.burn_in,
                  .tolerance = request.tolerance,
                  .devices = list_all_devices(cluster, bench_devices),
                  .file = request.to.json};
  if (!cluster.leads()) {
    measure_all(cluster, bench_devices, plan, results.devices, context);
    return std::nullopt;
  }

  check_devices(results.devices, request, context);
  const Devices old =
      request.compare.empty() ? Devices() : open_old_run(request.compare, results, context);
  Outputs outputs(request.to);
  const Stopwatch stopwatch;
  measure_all(cluster, bench_devices, plan, results.devices, context);
  results.seconds = stopwatch.seconds();

  const Scores scores = judge_speed(results, old);
  judge_presence(results, request.expected_devices, old);
  save_mistakes(results,
                request.evidence.empty() ? folder_of(request.to.json)
                                         : std::filesystem::path(request.evidence),
                context);
  return conclude(std::move(results), scores, outputs, context);
}

void tell_findings(const Results& results, Severity severity, const JobContext& context) {
  for (const std::string& warning : results.warnings()) context.warn(warning);
  for (const std::string& finding : results.findings()) context.tell(severity, finding);
}

void require_runs(const std::vector<std::string>& runs, std::size_t count, std::string_view usage) {
  if (runs.size() == count) return;
  throw BadArgument(fmt::format("give {}, not {}", usage, system::counted(runs.size(), "file")));
}

BenchReport compare_runs(const CompareRequest& request, const JobContext& context) {
  require_runs(request.runs, 2, "the old run and the new one");
  Results results = read_run(request.runs[1], "compare");
  const std::vector<DeviceResult> old = open_old_run(request.runs[0], results, context);
  results.tolerance = request.tolerance.value_or(results.tolerance);
  results.doubts.clear();  // they are about the run that it was compared with before
  Outputs outputs(request.to);
  const Scores scores = judge_speed(results, old);
  judge_presence(results, 0, old);
  return conclude(std::move(results), scores, outputs, context);
}

BenchReport report_run(const ReportRequest& request, const JobContext& context) {
  require_runs(request.runs, 1, "one run");
  Results results = read_run(request.runs[0], "report on");
  Destinations to = request.to;
  if (to.report.empty() && !to.table.format && to.table.path.ends_with(".html"))
    std::swap(to.report, to.table.path);
  Outputs outputs(to);
  const Scores scores = recall_scores(results);
  return conclude(std::move(results), scores, outputs, context, Severity::kError);
}

}  // namespace gridmate::jobs::bench
