#include "host/api/task.hpp"

#include <tbb/task_arena.h>

#include <algorithm>
#include <mutex>
#include <set>

#include "core/error.hpp"
#include "host/cpu/threads.hpp"
#include "host/system/limits.hpp"

namespace gridmate::api {
namespace {

constexpr std::chrono::milliseconds kTimeToStop{500};

struct Registry {
  std::mutex mutex;
  std::set<Task*> tasks;
};

/// Never destroyed, since a task may belong to a static object.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

/// Asked for more than it has, oneTBB would print a warning.
int within_limit(int threads) {
  const auto limit = static_cast<int>(cpu::thread_count());
  return std::min(threads == 0 ? system::limits().cores : threads, limit);
}

}  // namespace

Task::Task(int threads, Work work) {
  std::packaged_task<void()> task(
      [threads = within_limit(threads), work = std::move(work), stop = stop_.get_token()] {
        tbb::task_arena(threads).execute([&] { work(stop); });
      });
  done_ = task.get_future();
  const std::scoped_lock lock(registry().mutex);
  thread_ = std::thread(std::move(task));
  registry().tasks.insert(this);
}

Task::~Task() {
  {
    const std::scoped_lock lock(registry().mutex);
    registry().tasks.erase(this);
  }
  stop_.request_stop();
  if (done_.wait_for(kTimeToStop) == std::future_status::ready) {
    thread_.join();
  } else {
    thread_.detach();
  }
}

void Task::finish(const Poll& poll) const {
  while (done_.wait_for(kPollInterval) != std::future_status::ready) {
    if (poll) poll();
  }
  done_.get();
}

void Task::stop_all() {
  const std::scoped_lock lock(registry().mutex);
  for (Task* task : registry().tasks) task->stop_.request_stop();
  const auto deadline = std::chrono::steady_clock::now() + kTimeToStop;
  for (const Task* task : registry().tasks) task->done_.wait_until(deadline);
}

void throw_if_requested(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Error("the job was stopped");
}

}  // namespace gridmate::api
