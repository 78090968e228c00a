#include "host/formats/errands.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>

#include "core/allowed_threads.hpp"
#include "host/system/timings.hpp"

namespace gridmate::formats {

struct Errands::Queue {
  bool do_one() {
    std::unique_lock lock(mutex);
    if (waiting.empty()) return false;
    std::function<void()> errand = std::move(waiting.front());
    waiting.pop_front();
    ++running;
    lock.unlock();
    {
      const system::TimedStep timed(step, system::Pace::kInParallel);
      std::exchange(errand, {})();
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

Errands::Errands(std::string_view step) : queue_(std::make_shared<Queue>()) { queue_->step = step; }

Errands::~Errands() {
  std::unique_lock lock(queue_->mutex);
  queue_->waiting.clear();
  queue_->all_ended.wait(lock, [this] { return queue_->running == 0; });
}

void Errands::offer(std::function<void()> errand) {
  {
    const std::scoped_lock lock(queue_->mutex);
    queue_->waiting.push_back(std::move(errand));
  }
  if (allowed_threads() == 1) return;  // oneTBB would start a second thread for it
  tbb::task_arena(tbb::task_arena::attach()).enqueue([queue = queue_] { queue->do_one(); });
}

bool Errands::do_one() { return queue_->do_one(); }

}  // namespace gridmate::formats
