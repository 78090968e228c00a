#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <memory>
#include <string_view>

namespace gridmate::formats {

/// Work that a step which runs in order leaves to idle threads. What none has begun when its result
/// is wanted, that step does itself, so it never depends on them.
class IdleTasks {
 public:
  /// `step` is a literal: the name that their time has among a job's timings.
  explicit IdleTasks(std::string_view step);
  IdleTasks(const IdleTasks&) = delete;
  IdleTasks& operator=(const IdleTasks&) = delete;

  /// Drops those that have not begun, and waits for the others.
  ~IdleTasks();

  template <class Work>
  auto add(Work work) {
    using Result = decltype(work());
    // What the work holds is freed by the thread that does it, and not with its future.
    const auto task = std::make_shared<std::packaged_task<Result()>>(
        [held = std::move(work)]() mutable { return Work(std::move(held))(); });
    std::future<Result> result = task->get_future();
    offer([task] { (*task)(); });
    return result;
  }

  template <class Result>
  static bool is_done(const std::future<Result>& result) {
    return result.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  /// Does other idle tasks while it waits. It throws what the work has thrown.
  template <class Result>
  Result take(std::future<Result>& result) {
    while (!is_done(result) && do_one()) {
    }
    return result.get();
  }

 private:
  struct Queue;

  void offer(std::function<void()> idle_task);
  bool do_one();

  std::shared_ptr<Queue> queue_;
};

}  // namespace gridmate::formats
