#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <stop_token>
#include <thread>

namespace gridmate::api {

/// See RunOptions::poll. It may be empty.
using Poll = std::function<void()>;

inline constexpr std::chrono::milliseconds kPollInterval{50};

/// Work on a thread of its own, so that its caller is free to stop waiting.
class Task {
 public:
  using Work = std::function<void(const std::stop_token&)>;

  /// `work` may outlive the task, so it must own what it uses. oneTBB gives it at most `threads`
  /// threads, or all for 0.
  Task(int threads, Work work);
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;

  /// Asks the work to stop. If it cannot do so soon, as when it reads a silent pipe, it is left to
  /// end by itself.
  ~Task();

  /// Waits for the end of the work, and throws what it has thrown.
  void finish(const Poll& poll) const;

  /// For a process that is about to exit without destroying its tasks.
  static void stop_all();

 private:
  std::stop_source stop_;
  std::shared_future<void> done_;
  std::thread thread_;
};

void throw_if_requested(const std::stop_token& stop);

}  // namespace gridmate::api
