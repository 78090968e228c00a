#include "host/bench/measure/bench_devices.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <thread>

#include "core/error.hpp"

namespace gridmate::jobs::bench {
namespace {

constexpr double kLongestTick = 0.1;

std::atomic<int> running_threads = 0;

/// Exit handlers run in reverse order, so this one comes before those of a driver that is in use.
void skip_clean_up_while_threads_run() {
  on_exit(
      [](int status, void* /*argument*/) {
        if (running_threads == 0) return;
        std::fflush(nullptr);
        _exit(status);
      },
      nullptr);
}

/// The thread of some work, which is joined if the work has ended, and else left behind.
class Watched {
 public:
  explicit Watched(std::function<void(const Heartbeat&)> work) {
    std::packaged_task<void()> task([work = std::move(work), signs = signs_] {
      work([signs] {
        if (signs->abandoned) throw Error("the work was abandoned");
        signs->pulsed = true;
      });
    });
    outcome_ = task.get_future().share();
    thread_ = std::thread([task = std::move(task)]() mutable {
      ++running_threads;
      task();
      --running_threads;
    });
  }

  ~Watched() {
    if (ends_within(0)) {
      thread_.join();
    } else {
      signs_->abandoned = true;
      thread_.detach();
      skip_clean_up_while_threads_run();
    }
  }

  bool ends_within(double seconds) const {
    return outcome_.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::ready;
  }

  bool take_pulse() { return signs_->pulsed.exchange(false); }
  void rethrow() const { outcome_.get(); }

 private:
  struct Signs {
    std::atomic<bool> pulsed = false;
    std::atomic<bool> abandoned = false;
  };

  std::shared_ptr<Signs> signs_ = std::make_shared<Signs>();
  std::shared_future<void> outcome_;
  std::thread thread_;
};

}  // namespace

bool run_watched(std::function<void(const Heartbeat&)> work, double patience,
                 const std::function<void()>& while_waiting) {
  Watched watched(std::move(work));
  // Ticks are counted instead of time, so a process that was suspended blames no device for it.
  const double tick = std::min(kLongestTick, patience);
  for (int silent_ticks = 0; !watched.ends_within(tick); while_waiting()) {
    silent_ticks = watched.take_pulse() ? 0 : silent_ticks + 1;
    if (silent_ticks * tick >= patience) return false;
  }
  watched.rethrow();
  return true;
}

}  // namespace gridmate::jobs::bench
