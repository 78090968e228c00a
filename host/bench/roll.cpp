#include "host/bench/roll.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "host/bench/measure/material.hpp"
#include "host/bench/measure/stopwatch.hpp"
#include "host/cluster/crew.hpp"
#include "host/cluster/wire.hpp"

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
  EachOnce(std::vector<DeviceResult>& roll, bool (*due)(const DeviceResult&),
           const Regimen& regimen, const Stopwatch& stopwatch, const JobContext& context)
      : roll_(roll),
        seconds_(regimen.seconds),
        patience_(regimen.patience + kSecondsOfGrace),
        context_(context),
        stopwatch_(stopwatch) {
    for (const DeviceResult& device : roll) seats_.push_back({.done = !due(device)});
  }

  bool has_silent_rank() const { return has_silent_rank_; }

  bool finished() const override { return std::ranges::all_of(seats_, &Seat::done); }

  std::optional<Bytes> next_task(std::size_t member) override {
    return seats_[member].done ? std::nullopt : std::optional(pack(roll_[member]));
  }

  void on_answer(std::size_t member, const Bytes& answer) override {
    if (seats_[member].done) return;
    roll_[member] = unpack<DeviceResult>(answer);
    finish(member);
  }

  void on_loss(std::size_t /*member*/) override {}  // measure() makes a result of every fault

  bool replaces_silent_ranks() const override { return false; }

  void on_progress(std::size_t member, double /*share*/, double /*amount*/) override {
    seats_[member].silent_ticks = 0;
  }

  void on_tick() override {
    for (std::size_t member = 0; member < seats_.size(); ++member) {
      Seat& seat = seats_[member];
      if (seat.done || ++seat.silent_ticks < patience_ * kTicksPerSecond) continue;
      roll_[member].fail(Status::kHung,
                         fmt::format("hung: its rank was silent for {:g} s", patience_));
      has_silent_rank_ = true;
      finish(member);
    }
    context_.advance({std::min(1.0, stopwatch_.seconds() / seconds_)});
  }

 private:
  struct Seat {
    bool done = false;
    int silent_ticks = 0;
  };

  void finish(std::size_t member) {
    seats_[member].done = true;
    if (seconds_ - stopwatch_.seconds() < kLongWaitSeconds) return;
    for (const std::string& line : roll_[member].findings()) context_.warn(line);
  }

  std::vector<DeviceResult>& roll_;
  double seconds_;
  double patience_;
  const JobContext& context_;
  const Stopwatch& stopwatch_;
  std::vector<Seat> seats_;
  bool has_silent_rank_ = false;
};

bool is_unharmed(const DeviceResult& device) { return device.is_sound(); }
bool has_peer(const DeviceResult& device) { return !device.peer_uuid.empty(); }

/// The sound GPUs of each host make a ring, in which each sends to one and hears from one.
void choose_peers(std::vector<DeviceResult>& roll) {
  std::map<std::string, std::vector<DeviceResult*>> rings;
  for (DeviceResult& device : roll) {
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

Worker worker_for(const Subject& subject, const Regimen& regimen) {
  const auto work = [&](const Bytes& task, const JobContext& of_task) {
    Subject so_far = subject;
    so_far.result = unpack<DeviceResult>(task);
    const auto while_waiting = [&] { of_task.advance({}); };
    return pack(has_peer(so_far.result) ? measure_path(so_far, regimen, while_waiting)
                                        : measure(so_far, regimen, while_waiting));
  };
  return {subject.result.identity.name, subject.result.identity.kind, work};
}

}  // namespace

std::vector<DeviceResult> call_roll(Cluster& cluster, const std::vector<Subject>& subjects) {
  if (!subjects.empty()) material();  // now, so that no device's watchdog counts the time
  std::vector<DeviceResult> mine(subjects.size());
  std::ranges::transform(subjects, mine.begin(), &Subject::result);
  std::vector<DeviceResult> roll;
  for (const Bytes& theirs : cluster.gather(pack(mine))) {
    std::ranges::move(unpack<std::vector<DeviceResult>>(theirs), std::back_inserter(roll));
  }
  return roll;
}

void measure_all(Cluster& cluster, const std::vector<Subject>& subjects, const Regimen& regimen,
                 std::vector<DeviceResult>& roll, const JobContext& context) {
  std::vector<Worker> workers;
  workers.reserve(subjects.size());
  for (const Subject& subject : subjects) workers.push_back(worker_for(subject, regimen));
  Crew crew(cluster, workers, context);
  if (!cluster.leads()) return crew.serve();

  const Stopwatch stopwatch;
  EachOnce alone(roll, is_unharmed, regimen, stopwatch, context);
  crew.run(alone);

  // Copies between GPUs come last, so that they disturb no other unit, and no GPU is blamed for a
  // broken neighbour.
  choose_peers(roll);
  if (!alone.has_silent_rank()) {
    EachOnce in_rings(roll, has_peer, regimen, stopwatch, context);
    crew.run(in_rings);
  } else if (std::ranges::any_of(roll, has_peer)) {
    context.warn("copies between GPUs were left out, as a rank is silent");
  }
}

}  // namespace gridmate::jobs::bench
