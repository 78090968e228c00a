#include "host/cluster/member_list.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace gridmate {
namespace {

thread_local MemberList::Pin* current_pin = nullptr;

bool is_pinned(const std::string& name) {
  return current_pin != nullptr && std::ranges::count(current_pin->devices(), name) > 0;
}

}  // namespace

void MemberList::add(std::string name, std::string description) {
  members_.push_back({std::move(name), std::move(description)});
}

bool MemberList::is_lost(std::size_t member) const {
  const std::scoped_lock lock(mutex_);
  return members_[member].lost;
}

std::size_t MemberList::working() const {
  const std::scoped_lock lock(mutex_);
  return members_.size() - lost_;
}

std::string MemberList::description() const {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, int> kinds;
  for (const Member& member : members_) {
    if (!member.lost) ++kinds[member.description];
  }
  std::string text;
  for (const auto& [kind, count] : kinds) {
    text += (text.empty() ? "" : ", ") + (count > 1 ? std::to_string(count) + " x " : "") + kind;
  }
  return text;
}

void MemberList::lose(std::size_t member, Diagnostic fault) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(members_[member].lost, true)) return;
  if (fault.place.source.empty()) fault.place.source = name(member);  // a rank names its own device
  last_fault_ = fault;
  if (++lost_ == members_.size()) throw Failure<DeviceFault>(fault);
  fault.cause += "; its work goes to the other devices";
  context_.warn(fault);
}

void MemberList::regain(std::size_t member) {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(members_[member].lost, false)) return;
  --lost_;
  context_.tell(Severity::kStatus, name(member) + " answers again, and takes work");
}

MemberList::Busy::Busy(MemberList& member_list) : member_list_(member_list) {
  const std::scoped_lock lock(member_list.mutex_);
  const auto best = std::ranges::min_element(member_list.members_, {}, [](const Member& member) {
    return std::tuple(member.lost, !is_pinned(member.name), member.open_calls, member.last_call);
  });
  if (best->lost) throw Failure<DeviceFault>(member_list.last_fault_);
  ++best->open_calls;
  best->last_call = ++member_list.calls_;
  member_ = best - member_list.members_.begin();
}

MemberList::Busy::~Busy() {
  const std::scoped_lock lock(member_list_.mutex_);
  --member_list_.members_[member_].open_calls;
}

void MemberList::Busy::note_answer() const {
  const std::string& name = member_list_.name(member_);
  if (current_pin != nullptr && !is_pinned(name)) current_pin->devices_.push_back(name);
}

MemberList::Pin::Pin() : outer_(std::exchange(current_pin, this)) {}

MemberList::Pin::~Pin() { current_pin = outer_; }

}  // namespace gridmate
