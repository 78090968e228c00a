#pragma once

#include <unistd.h>

#include <chrono>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <stop_token>
#include <thread>

#include "host/api/session.hpp"
#include "include/gridmate/gridmate.hpp"

namespace gridmate::api {

inline constexpr std::chrono::milliseconds kPollInterval{50};

/// A program that waits for a job. See RunOptions. Either function may be empty.
struct Caller {
  std::function<void()> poll;
  std::function<void(const std::string&)> on_warning;
};

/// A job on a thread of its own, so that its caller is free to stop waiting.
class Background {
 public:
  using Work = std::function<void(Session&, const std::stop_token&)>;

  /// `work` may outlive this, so it must own what it uses.
  explicit Background(Work work);

  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;

  /// Asks the work to stop. If it cannot do so soon, as when it reads a silent pipe, it is left to
  /// end by itself.
  ~Background();

  /// Hands over the warnings so far.
  void deliver(const Caller& caller);

  /// Waits for the end of the work. Throws what that has thrown, or CheckFailed if a check has.
  void finish(const Caller& caller);

  /// For a process that is about to exit without destroying its jobs.
  static void stop_all();

 private:
  struct Inbox;

  std::shared_ptr<Inbox> inbox_;
  std::stop_source stop_;
  std::shared_future<void> done_;
  std::thread thread_;
  pid_t process_ = getpid();
};

}  // namespace gridmate::api
