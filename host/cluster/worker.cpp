#include "host/cluster/worker.hpp"

#include <tbb/task_arena.h>

#include <utility>

#include "core/error.hpp"

namespace gridmate {

WorkerThreads::WorkerThreads(std::vector<Worker> workers, JobContext context)
    : context_(std::move(context)),
      concurrency_(tbb::this_task_arena::max_concurrency()),
      states_(workers.size()) {
  for (std::size_t i = 0; i < workers.size(); ++i) states_[i].worker = std::move(workers[i]);
}

WorkerThreads::~WorkerThreads() {
  ending_.request_stop();
  for (WorkerState& state : states_) {
    if (state.thread.joinable()) state.thread.join();
  }
}

void WorkerThreads::start(std::size_t worker, Bytes task) {
  WorkerState& state = states_[worker];
  if (!state.thread.joinable()) state.thread = std::thread([this, worker] { run(worker); });
  const std::scoped_lock lock(mutex_);
  state.task = std::move(task);
  state.task_given.notify_one();
}

std::optional<WorkerThreads::Outcome> WorkerThreads::next_outcome(
    std::chrono::microseconds patience) {
  std::unique_lock lock(mutex_);
  if (outcomes_.empty() && patience.count() > 0) task_ended_.wait_for(lock, patience);
  if (outcomes_.empty()) return std::nullopt;
  Outcome outcome = std::move(outcomes_.front());
  outcomes_.pop_front();
  return outcome;
}

std::optional<WorkerThreads::Advance> WorkerThreads::take_advance(std::size_t worker) {
  const std::scoped_lock lock(mutex_);
  return std::exchange(states_[worker].advance, std::nullopt);
}

std::optional<Bytes> WorkerThreads::wait_for_task(WorkerState& state) {
  std::unique_lock lock(mutex_);
  state.task_given.wait(lock, ending_.get_token(), [&] { return state.task.has_value(); });
  return ending_.stop_requested() ? std::nullopt : std::exchange(state.task, std::nullopt);
}

void WorkerThreads::run(std::size_t worker) {
  WorkerState& state = states_[worker];
  const std::stop_callback stop_with_job(context_.stop, [this] { ending_.request_stop(); });
  const auto hear = [&](const Progress& progress) {
    const std::scoped_lock lock(mutex_);
    state.advance = {progress.share.value_or(0),
                     progress.amount + state.advance.value_or(Advance{}).amount};
  };
  const JobContext context{ending_.get_token(), context_.memory, hear, context_.on_diagnostic};
  tbb::task_arena arena(concurrency_);
  while (const std::optional<Bytes> task = wait_for_task(state)) {
    Outcome outcome{.worker = worker};
    try {
      arena.execute([&] { outcome.answer = state.worker.work(*task, context); });
    } catch (...) {
      outcome.failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    outcomes_.push_back(std::move(outcome));
    task_ended_.notify_one();
  }
  state.worker.work =
      nullptr;  // what it holds on a GPU is freed by the thread that has selected it
}

}  // namespace gridmate
