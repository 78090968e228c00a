#include "host/jobs/stream/roster.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace gridmate::jobs {
namespace {

thread_local GpuPool::Visit* current_visit = nullptr;

bool is_visited(const GpuPool::Roster::Seat& seat) {
  return current_visit != nullptr && std::ranges::count(current_visit->devices(), seat.name) > 0;
}

}  // namespace

GpuPool::Visit::Visit() : outer_(std::exchange(current_visit, this)) {}

GpuPool::Visit::~Visit() { current_visit = outer_; }

GpuPool::Roster::Roster(std::vector<Member> members, MessageSink warn) : warn_(std::move(warn)) {
  for (Member& member : members) seats_.emplace_back(std::move(member));
}

std::string GpuPool::Roster::description() {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, int> kinds;
  for (const Seat& seat : seats_) {
    if (!seat.lost) ++kinds[seat.description];
  }
  std::string text;
  for (const auto& [kind, count] : kinds) {
    text += (text.empty() ? "" : ", ") + (count > 1 ? std::to_string(count) + " x " : "") + kind;
  }
  return text;
}

GpuPool::Roster::Stay GpuPool::Roster::enter() {
  const std::scoped_lock lock(mutex_);
  Seat& seat = *std::ranges::min_element(seats_, {}, [](const Seat& s) {
    return std::tuple(s.lost, !is_visited(s), s.guests, s.last_entry);
  });
  if (seat.lost) throw DeviceFault(last_fault_);
  ++seat.guests;
  seat.last_entry = ++entries_;
  return {&seat, {this}};
}

void GpuPool::Roster::Leave::operator()(Seat* seat) const {
  const std::scoped_lock lock(roster->mutex_);
  --seat->guests;
}

void GpuPool::Roster::note_answer(const Seat& seat) {
  if (current_visit != nullptr && !is_visited(seat)) current_visit->devices_.push_back(seat.name);
}

void GpuPool::Roster::lose(Seat& seat, const DeviceFault& fault) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(seat.lost, true)) return;
  last_fault_ = seat.name + ": " + fault.what();
  if (warn_ && !std::ranges::all_of(seats_, &Seat::lost)) {
    warn_(last_fault_ + "; its work goes to the other devices");
  }
}

}  // namespace gridmate::jobs
