#include "host/bench/roll.hpp"

#include <fmt/core.h>

#include <algorithm>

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

/// One task for each device. It also watches for a whole rank that falls silent.
class EachOnce final : public Schedule {
 public:
  EachOnce(std::vector<DeviceResult>& roll, const Regimen& regimen, const JobContext& context)
      : roll_(roll),
        seconds_(regimen.seconds),
        patience_(regimen.patience + kSecondsOfGrace),
        context_(context) {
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
  Stopwatch stopwatch_;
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

void measure_all(Cluster& cluster, const std::vector<Subject>& subjects, const Regimen& regimen,
                 std::vector<DeviceResult>& roll, const JobContext& context) {
  std::vector<Worker> workers;
  for (const Subject& subject : subjects) {
    const Identity& identity = subject.result.identity;
    workers.push_back({identity.name, identity.kind, [&](const Bytes&, const JobContext& of_task) {
                         return pack(measure(subject, regimen, [&] { of_task.advance({}); }));
                       }});
  }
  Crew crew(cluster, workers, context);
  if (cluster.leads()) {
    EachOnce schedule(roll, regimen, context);
    crew.run(schedule);
  } else {
    crew.serve();
  }
}

}  // namespace gridmate::jobs::bench
