#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "host/cluster/transport.hpp"

namespace gridmate {

/// A transport between the lead and each other rank, on which silence is noticed. A thread of its
/// own sends pulses and listens, so that a rank which is only busy is not taken for gone.
///
/// Silence is counted in that thread's looks, not by the clock. So a job that was suspended as a
/// whole finds nobody missing when it wakes.
class WatchedLine {
 public:
  static constexpr int kPulse = 0;  ///< a tag that is taken

  /// `on_silent_lead` is called on the line's thread, each time the lead falls silent.
  WatchedLine(std::unique_ptr<Transport> transport, std::chrono::milliseconds patience,
              const std::function<void()>& on_silent_lead);

  /// As those of Transport.
  std::vector<Bytes> gather(const Bytes& mine, const std::function<void()>& wait);
  void send(int rank, int tag, Bytes bytes);
  std::optional<Message> receive();
  void abort(int status);

  /// The ranks at the other end: all but the lead, or only the lead.
  const std::vector<int>& peers() const { return peers_; }

  /// Whether nothing has come from a peer for the time of `patience`.
  bool is_silent(int rank) const;

  /// After this, only what is sent goes out, and no further rank is found silent.
  void stop_watching() { watcher_ = {}; }

 private:
  std::optional<Message> next_from_transport();
  bool look(bool pulses);

  mutable std::mutex mutex_;
  std::unique_ptr<Transport> transport_;
  bool leads_;
  std::vector<int> peers_;
  std::vector<int> silent_looks_;  ///< by rank
  std::deque<Message> inbox_;
  std::jthread watcher_;
};

}  // namespace gridmate
