#include "host/jobs/cluster/stop.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>

namespace gridmate::jobs {
namespace {

/// For a job that waits on a pipe, or on a device that hangs.
constexpr unsigned kSecondsOfGrace = 5;

std::atomic<bool> requested = false;

void exit_now(int /*signal*/) { _exit(kStoppedStatus); }

void request_stop(int /*signal*/) {
  if (requested.exchange(true)) return;
  std::signal(SIGALRM, exit_now);
  alarm(kSecondsOfGrace);
}

void handle_signals(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, handler);
}

}  // namespace

StopOnSignal::StopOnSignal() { handle_signals(request_stop); }

StopOnSignal::~StopOnSignal() {
  if (!requested) handle_signals(SIG_DFL);  // else a second signal would change the exit status
}

bool stop_requested() { return requested; }

void throw_if_stopped() {
  if (requested) throw Stopped();
}

}  // namespace gridmate::jobs
