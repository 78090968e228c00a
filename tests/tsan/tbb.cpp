#include "tests/tsan/tbb.hpp"

#include <condition_variable>
#include <deque>
#include <exception>
#include <set>

// Counters and flags are relaxed: an order that oneTBB does not promise would hide races.

namespace tbb {
namespace {

constexpr int kDefaultThreads = 4;  // on any machine, since one thread races with nothing

thread_local int arena_threads = task_arena::automatic;
thread_local task_group_context* current_group = nullptr;

std::mutex limits_mutex;
std::multiset<std::size_t> limits;
std::atomic<std::size_t> lowest_limit = kDefaultThreads;

/// Runs `task` on up to `most` threads. The first exception cancels the group and is thrown on.
void run_group(
    std::size_t most, task_group_context& group, const Task& task, const Task& on_cancel = [] {}) {
  const int threads = this_task_arena::max_concurrency();
  most = std::min({most, static_cast<std::size_t>(threads),
                   global_control::active_value(global_control::max_allowed_parallelism)});
  std::exception_ptr failure;
  const auto member = [&] {
    task_group_context* const outer = std::exchange(current_group, &group);
    try {
      task_arena(threads).execute(task);
    } catch (...) {
      if (group.cancel_group_execution()) failure = std::current_exception();
      on_cancel();
    }
    current_group = outer;
  };
  std::vector<std::jthread> others;
  while (others.size() + 1 < most) others.emplace_back(member);
  member();
  others.clear();
  if (failure) std::rethrow_exception(failure);
}

/// Lets items through a serial stage by their numbers.
class Turnstile {
 public:
  void wait_for(std::size_t number) {
    std::unique_lock lock(mutex_);
    turned_.wait(lock, [&] { return next_ == number || is_current_task_group_canceling(); });
  }

  void advance(std::size_t items) {
    const std::scoped_lock lock(mutex_);
    next_ += items;
    turned_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable turned_;
  std::size_t next_ = 0;
};

}  // namespace

global_control::global_control(parameter /*which*/, std::size_t threads) : threads_(threads) {
  const std::scoped_lock lock(limits_mutex);
  limits.insert(threads);
  lowest_limit.store(*limits.begin(), std::memory_order_relaxed);
}

global_control::~global_control() {
  const std::scoped_lock lock(limits_mutex);
  limits.erase(limits.find(threads_));
  lowest_limit.store(limits.empty() ? kDefaultThreads : *limits.begin(), std::memory_order_relaxed);
}

std::size_t global_control::active_value(parameter /*which*/) {
  return lowest_limit.load(std::memory_order_relaxed);
}

int this_task_arena::max_concurrency() {
  return arena_threads == task_arena::automatic ? kDefaultThreads : arena_threads;
}

void task_arena::execute(const Task& task) const {
  struct Restore {
    ~Restore() { arena_threads = outer; }
    int outer;
  };
  const Restore restore{std::exchange(arena_threads, threads_)};
  task();
}

void task_arena::enqueue(const Task& task) const {
  std::thread([arena = *this, task] { arena.execute(task); }).detach();
}

task_group_context* task::current_context() { return current_group; }

bool is_current_task_group_canceling() {
  return current_group != nullptr && current_group->is_group_execution_cancelled();
}

void parallel_for(const blocked_range<std::size_t>& range,
                  const std::function<void(const blocked_range<std::size_t>&)>& body,
                  simple_partitioner /*how*/, task_group_context& context) {
  const std::size_t grain = range.grainsize();
  std::atomic<std::size_t> next = range.begin();
  run_group((range.end() - range.begin() + grain - 1) / grain, context, [&] {
    while (!is_current_task_group_canceling()) {
      const std::size_t begin = next.fetch_add(grain, std::memory_order_relaxed);
      if (begin >= range.end()) return;
      body({begin, std::min(begin + grain, range.end()), grain});
    }
  });
}

void parallel_for(std::size_t begin, std::size_t end,
                  const std::function<void(std::size_t)>& body) {
  task_group_context context;
  parallel_for(
      {begin, end, 1}, [&](const blocked_range<std::size_t>& one) { body(one.begin()); }, {},
      context);
}

// Each thread takes an item all the way. The first stage must be serial.
void parallel_pipeline(std::size_t most_active, const filter<void, void>& chain) {
  std::deque<Turnstile> turnstiles(chain.stages.size());
  std::atomic<std::size_t> next = 0;
  flow_control control;
  const auto carry_item = [&] {
    const std::size_t number = next.fetch_add(1, std::memory_order_relaxed);
    void* item = nullptr;
    for (std::size_t index = 0; index < chain.stages.size(); ++index) {
      const Stage& stage = chain.stages[index];
      const bool serial = stage.mode == filter_mode::serial_in_order;
      if (serial) turnstiles[index].wait_for(number);
      if (is_current_task_group_canceling()) return false;
      const auto ended = [&] { return index == 0 && control.stopped; };
      if (!ended()) item = stage.body(item, control);
      const bool has_item = !ended();
      if (serial) turnstiles[index].advance(1);
      if (!has_item) return false;
    }
    return true;
  };
  task_group_context group;
  run_group(
      most_active, group,
      [&] {
        while (carry_item()) std::this_thread::yield();
      },
      [&] {
        for (Turnstile& turnstile : turnstiles) turnstile.advance(0);
      });
}

}  // namespace tbb
