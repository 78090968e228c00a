#pragma once

// The part of oneTBB that gridmate uses, on plain threads, for the tsan preset. ThreadSanitizer
// cannot see how the installed library orders its tasks, and would take each handover for a race.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

namespace tbb {

using Task = std::function<void()>;

class global_control {
 public:
  enum parameter { max_allowed_parallelism };

  global_control(parameter /*which*/, std::size_t threads);
  ~global_control();
  static std::size_t active_value(parameter /*which*/);

 private:
  std::size_t threads_;
};

namespace this_task_arena {
int max_concurrency();
inline void isolate(const Task& task) { task(); }  // no waiting thread takes other work here
}  // namespace this_task_arena

class task_arena {
 public:
  struct attach {};
  static constexpr int automatic = -1;

  explicit task_arena(int threads) : threads_(threads) {}
  explicit task_arena(attach /*tag*/) : threads_(this_task_arena::max_concurrency()) {}

  void execute(const Task& task) const;
  void enqueue(const Task& task) const;

 private:
  int threads_;
};

class task_group_context {
 public:
  enum kind_type { isolated };

  explicit task_group_context(kind_type /*kind*/ = isolated) {}
  bool is_group_execution_cancelled() const { return cancelled_.load(std::memory_order_relaxed); }
  bool cancel_group_execution() { return !cancelled_.exchange(true, std::memory_order_relaxed); }

 private:
  std::atomic<bool> cancelled_ = false;
};

namespace task {
task_group_context* current_context();
}

bool is_current_task_group_canceling();

template <class Index>
class blocked_range {
 public:
  blocked_range(Index begin, Index end, Index grain) : begin_(begin), end_(end), grain_(grain) {}
  Index begin() const { return begin_; }
  Index end() const { return end_; }
  Index grainsize() const { return grain_; }

 private:
  Index begin_, end_, grain_;
};

struct simple_partitioner {};

void parallel_for(const blocked_range<std::size_t>& range,
                  const std::function<void(const blocked_range<std::size_t>&)>& body,
                  simple_partitioner /*how*/, task_group_context& context);
void parallel_for(std::size_t begin, std::size_t end, const std::function<void(std::size_t)>& body);

template <std::random_access_iterator Iterator>
void parallel_sort(Iterator begin, Iterator end) {
  std::sort(begin, end);
}

template <class Value, class Less>
void parallel_sort(std::vector<Value>& values, Less less) {
  std::sort(values.begin(), values.end(), less);
}

template <class Value>
class enumerable_thread_specific {
 public:
  template <class... Arguments>
  explicit enumerable_thread_specific(const Arguments&... arguments)
      : find_([=, this]() -> Value& {
          return values_.try_emplace(std::this_thread::get_id(), arguments...).first->second;
        }) {}

  Value& local() {
    const std::scoped_lock lock(mutex_);
    return find_();
  }

 private:
  std::mutex mutex_;
  std::map<std::thread::id, Value> values_;
  std::function<Value&()> find_;
};

enum class filter_mode { parallel, serial_in_order };

struct flow_control {
  void stop() { stopped = true; }
  bool stopped = false;
};

struct Stage {
  filter_mode mode;
  std::function<void*(void*, flow_control&)> body;
};

/// `In` and `Out` are pointers, or void at the ends of a pipeline.
template <class In, class Out>
struct filter {
  filter() = default;

  template <class Body>
  filter(filter_mode mode, Body body) {
    stages.push_back({mode, [body](void* item, flow_control& control) -> void* {
                        if constexpr (std::is_void_v<In>) {
                          return body(control);
                        } else if constexpr (std::is_void_v<Out>) {
                          body(static_cast<In>(item));
                          return nullptr;
                        } else {
                          return body(static_cast<In>(item));
                        }
                      }});
  }

  template <class Last>
  filter<In, Last> operator&(const filter<Out, Last>& next) const {
    filter<In, Last> joined;
    joined.stages = stages;
    joined.stages.insert(joined.stages.end(), next.stages.begin(), next.stages.end());
    return joined;
  }

  std::vector<Stage> stages;
};

template <class In, class Out, class Body>
filter<In, Out> make_filter(filter_mode mode, Body body) {
  return {mode, std::move(body)};
}

void parallel_pipeline(std::size_t most_active, const filter<void, void>& chain);

}  // namespace tbb
