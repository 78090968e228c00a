#include "host/cluster/watched_line.hpp"

#include <algorithm>

#include "host/system/signals.hpp"

namespace gridmate {
namespace {

constexpr int kLooksOfPatience = 100;
constexpr int kLooksAPulse = 10;

}  // namespace

WatchedLine::WatchedLine(std::unique_ptr<Transport> transport, std::chrono::milliseconds patience,
                         const std::function<void()>& on_silent_lead)
    : transport_(std::move(transport)),
      leads_(transport_->rank() == 0),
      silent_looks_(transport_->size()) {
  for (int rank = 0; rank < transport_->size(); ++rank) {
    if ((rank == 0) != leads_) peers_.push_back(rank);
  }
  watcher_ = std::jthread([=, this](const std::stop_token& stop) {
    for (std::uint64_t looks = 1; system::pause(patience / kLooksOfPatience, stop); ++looks) {
      if (look(looks % kLooksAPulse == 0)) on_silent_lead();
    }
  });
}

/// Returns whether the lead has just fallen silent.
bool WatchedLine::look(bool pulses) {
  const std::scoped_lock lock(mutex_);
  while (std::optional<Message> message = next_from_transport())
    inbox_.push_back(std::move(*message));
  for (const int rank : peers_) {
    int& looks = silent_looks_[rank];
    looks = std::min(looks + 1, kLooksOfPatience + 1);
    // Pulses for silent ranks would pile up. Those ranks keep sending, so that a mended link shows.
    if (pulses && (!leads_ || looks < kLooksOfPatience)) transport_->send(rank, kPulse, {});
  }
  return silent_looks_[0] == kLooksOfPatience;
}

std::optional<Message> WatchedLine::next_from_transport() {
  while (std::optional<Message> message = transport_->receive()) {
    silent_looks_[message->rank] = 0;
    if (message->tag != kPulse) return message;
  }
  return std::nullopt;
}

std::vector<Bytes> WatchedLine::gather(const Bytes& mine, const std::function<void()>& wait) {
  std::unique_lock lock(mutex_);
  return transport_->gather(mine, [&] {
    lock.unlock();
    wait();
    lock.lock();
  });
}

void WatchedLine::send(int rank, int tag, Bytes bytes) {
  const std::scoped_lock lock(mutex_);
  transport_->send(rank, tag, std::move(bytes));
}

std::optional<Message> WatchedLine::receive() {
  const std::scoped_lock lock(mutex_);
  if (inbox_.empty()) return next_from_transport();
  Message message = std::move(inbox_.front());
  inbox_.pop_front();
  return message;
}

void WatchedLine::abort(int status) {
  const std::scoped_lock lock(mutex_);
  transport_->abort(status);
}

bool WatchedLine::is_silent(int rank) const {
  const std::scoped_lock lock(mutex_);
  return silent_looks_[rank] >= kLooksOfPatience;
}

}  // namespace gridmate
