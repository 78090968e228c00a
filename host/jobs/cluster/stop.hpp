#pragma once

#include "core/error.hpp"

namespace gridmate::jobs {

inline constexpr int kStoppedStatus = 3;

/// A signal has stopped a job whose finished work is saved.
class Stopped : public Error {
 public:
  Stopped() : Error("stopped by a signal; finished work is saved, and the same command resumes") {}
};

/// While it lives, SIGINT and SIGTERM make throw_if_stopped() throw. A process that has not ended
/// some seconds after such a signal exits with kStoppedStatus, so save work as soon as it is done.
class StopOnSignal {
 public:
  StopOnSignal();
  ~StopOnSignal();
  StopOnSignal(const StopOnSignal&) = delete;
  StopOnSignal& operator=(const StopOnSignal&) = delete;
};

/// Any thread may call these.
bool stop_requested();
void throw_if_stopped();

}  // namespace gridmate::jobs
