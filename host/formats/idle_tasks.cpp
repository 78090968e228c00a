#include "host/formats/idle_tasks.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>

#include "host/system/limits.hpp"
#include "host/system/timings.hpp"

namespace gridmate::formats {

struct IdleTasks::Queue {
  bool do_one() {
    std::unique_lock lock(mutex);
    if (waiting.empty()) return false;
    std::function<void()> idle_task = std::move(waiting.front());
    waiting.pop_front();
    ++running;
    lock.unlock();
    {
      const system::TimedStep timed(step, system::Pace::kInParallel);
      std::exchange(idle_task, {})();
    }
    lock.lock();
    if (--running == 0) all_ended.notify_all();
    return true;
  }

  std::string_view step;
  std::mutex mutex;
  std::deque<std::function<void()>> waiting;
  std::size_t running = 0;
  std::condition_variable all_ended;
};

IdleTasks::IdleTasks(std::string_view step) : queue_(std::make_shared<Queue>()) {
  queue_->step = step;
}

IdleTasks::~IdleTasks() {
  std::unique_lock lock(queue_->mutex);
  queue_->waiting.clear();
  queue_->all_ended.wait(lock, [this] { return queue_->running == 0; });
}

void IdleTasks::offer(std::function<void()> idle_task) {
  {
    const std::scoped_lock lock(queue_->mutex);
    queue_->waiting.push_back(std::move(idle_task));
  }
  if (system::thread_count() == 1) return;  // oneTBB would start a second thread for it
  tbb::task_arena(tbb::task_arena::attach()).enqueue([queue = queue_] { queue->do_one(); });
}

bool IdleTasks::do_one() { return queue_->do_one(); }

}  // namespace gridmate::formats
