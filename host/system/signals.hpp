#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

namespace gridmate::system {

/// While it lives, SIGINT and SIGTERM request a stop. Only one may live at a time.
class StopOnSignal {
 public:
  /// `give_up` is called if this still lives a moment after the signal, as when the job waits on a
  /// pipe or on a device that hangs. It is to end the process, so save work as soon as it is done.
  StopOnSignal(std::stop_source stop, std::function<void()> give_up);
  ~StopOnSignal();

  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;

 private:
  std::stop_source stop_;
  std::jthread watcher_;
};

/// Sleeps, unless it is stopped. Returns whether it has slept for all the time.
inline bool pause(std::chrono::microseconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  return !std::condition_variable_any().wait_for(lock, stop, time,
                                                 [&] { return stop.stop_requested(); });
}

}  // namespace gridmate::system
