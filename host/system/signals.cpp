#include "host/system/signals.hpp"

#include <semaphore.h>

#include <csignal>

#include "host/system/descriptor.hpp"

namespace gridmate::system {
namespace {

constexpr std::chrono::milliseconds kGrace{800};

/// Posting to it is one of the few things that a signal handler may do.
sem_t wake;

void handle_signals(void (*handler)(int)) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, handler);
}

}  // namespace

StopOnSignal::StopOnSignal(std::stop_source stop, std::function<void()> give_up)
    : stop_(std::move(stop)) {
  sem_init(&wake, 0, 0);
  watcher_ = std::jthread([this, give_up = std::move(give_up)](const std::stop_token& ended) {
    uninterrupted([] { return sem_wait(&wake); });
    if (ended.stop_requested()) return;
    stop_.request_stop();
    if (pause(kGrace, ended)) give_up();
  });
  handle_signals([](int /*signal*/) { sem_post(&wake); });
}

StopOnSignal::~StopOnSignal() {
  // After a stop, a second signal must not change the exit status.
  handle_signals(stop_.stop_requested() ? SIG_IGN : SIG_DFL);
  watcher_.request_stop();
  sem_post(&wake);
}

}  // namespace gridmate::system
