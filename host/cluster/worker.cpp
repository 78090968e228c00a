#include "host/cluster/worker.hpp"

#include <tbb/task_arena.h>

#include <utility>

#include "core/error.hpp"

namespace gridmate {

WorkerThreads::WorkerThreads(std::vector<Worker> workers, JobContext context)
    : context_(std::move(context)),
      concurrency_(tbb::this_task_arena::max_concurrency()),
      seats_(workers.size()) {
  for (std::size_t i = 0; i < workers.size(); ++i) seats_[i].worker = std::move(workers[i]);
}

WorkerThreads::~WorkerThreads() {
  ending_.request_stop();
  for (Seat& seat : seats_) {
    if (seat.thread.joinable()) seat.thread.join();
  }
}

void WorkerThreads::start(std::size_t worker, Bytes task) {
  Seat& seat = seats_[worker];
  if (!seat.thread.joinable()) seat.thread = std::thread([this, worker] { run(worker); });
  const std::scoped_lock lock(mutex_);
  seat.task = std::move(task);
  seat.task_given.notify_one();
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
  return std::exchange(seats_[worker].advance, std::nullopt);
}

std::optional<Bytes> WorkerThreads::wait_for_task(Seat& seat) {
  std::unique_lock lock(mutex_);
  seat.task_given.wait(lock, ending_.get_token(), [&] { return seat.task.has_value(); });
  return ending_.stop_requested() ? std::nullopt : std::exchange(seat.task, std::nullopt);
}

void WorkerThreads::run(std::size_t worker) {
  Seat& seat = seats_[worker];
  const std::stop_callback stop_with_job(context_.stop, [this] { ending_.request_stop(); });
  const auto hear = [&](const Progress& progress) {
    const std::scoped_lock lock(mutex_);
    seat.advance = {progress.share.value_or(0),
                    progress.amount + seat.advance.value_or(Advance{}).amount};
  };
  const JobContext context{ending_.get_token(), context_.memory, hear, context_.on_diagnostic};
  tbb::task_arena arena(concurrency_);
  while (const std::optional<Bytes> task = wait_for_task(seat)) {
    Outcome outcome{.worker = worker};
    try {
      arena.execute([&] { outcome.answer = seat.worker.work(*task, context); });
    } catch (...) {
      outcome.failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    outcomes_.push_back(std::move(outcome));
    task_ended_.notify_one();
  }
  seat.worker.work = nullptr;  // what it holds on a GPU is freed by the thread that has selected it
}

}  // namespace gridmate
