#include "host/jobs/bench/job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/jobs/bench/material.hpp"
#include "host/jobs/cluster/crew.hpp"
#include "host/jobs/cluster/wire.hpp"

namespace gridmate::jobs::bench {
namespace {

constexpr double kTicksPerSecond = 10;

/// Ranks report once a second, and their own watchdogs know more, so those get the first word.
constexpr double kSecondsOfGrace = 3;

/// One task for each device. It also watches for a whole rank that falls silent.
class EachOnce final : public Schedule {
 public:
  EachOnce(std::vector<DeviceResult>& roll, double patience, const Listener& listener)
      : roll_(roll), patience_(patience + kSecondsOfGrace), listener_(listener) {
    for (const DeviceResult& device : roll) seats_.push_back({.done = !device.is_sound()});
  }

  bool finished() const override { return std::ranges::all_of(seats_, &Seat::done); }

  std::optional<Bytes> next_task(std::size_t member) override {
    return seats_[member].done ? std::nullopt : std::optional(Bytes());
  }

  void on_answer(std::size_t member, const Bytes& answer) override {
    if (seats_[member].done) return;
    roll_[member] = unpack<DeviceResult>(answer);
    finish(member);
  }

  void on_loss(std::size_t /*member*/) override {}  // measure() makes a result of every fault

  void on_progress(std::size_t member, double /*share*/, double /*amount*/) override {
    seats_[member].silent_ticks = 0;
  }

  void on_tick() override {
    for (std::size_t member = 0; member < seats_.size(); ++member) {
      Seat& seat = seats_[member];
      if (seat.done || ++seat.silent_ticks < patience_ * kTicksPerSecond) continue;
      roll_[member].fail(Status::kHung,
                         fmt::format("hung: its rank was silent for {:g} s", patience_));
      finish(member);
    }
    listener_.on_tick();
  }

 private:
  struct Seat {
    bool done = false;
    int silent_ticks = 0;
  };

  void finish(std::size_t member) {
    seats_[member].done = true;
    listener_.on_result(roll_[member]);
  }

  std::vector<DeviceResult>& roll_;
  double patience_;
  const Listener& listener_;
  std::vector<Seat> seats_;
};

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

void measure_all(Cluster& cluster, const std::vector<Subject>& subjects, const Pace& pace,
                 std::vector<DeviceResult>& roll, const Listener& listener) {
  std::vector<Worker> workers;
  for (const Subject& subject : subjects) {
    const Identity& identity = subject.result.identity;
    workers.push_back({identity.name, identity.kind, [&](const Bytes&, const Report& report) {
                         return pack(measure(subject, pace, [&] { report(0, 0); }));
                       }});
  }
  Crew crew(cluster, std::move(workers), /*warn=*/{});  // it warns only of losses
  if (cluster.leads()) {
    EachOnce schedule(roll, pace.patience, listener);
    crew.run(schedule);
  } else {
    crew.serve();
  }
}

}  // namespace gridmate::jobs::bench
