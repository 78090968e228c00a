#include "host/bench/measure/measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "host/bench/measure/questions.hpp"
#include "host/bench/measure/units.hpp"
#include "host/bench/output/outputs.hpp"
#include "host/cluster/worker_pool.hpp"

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

}  // namespace gridmate::jobs::bench
