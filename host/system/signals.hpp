#pragma once

#include <functional>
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

}  // namespace gridmate::system
