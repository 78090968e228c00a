#include "host/jobs/cluster/worker.hpp"

#include <tbb/task_arena.h>

#include <utility>

#include "core/error.hpp"

namespace gridmate::jobs {

WorkerThreads::WorkerThreads(std::vector<Worker> workers)
    : concurrency_(tbb::this_task_arena::max_concurrency()), seats_(workers.size()) {
  for (std::size_t i = 0; i < workers.size(); ++i) seats_[i].worker = std::move(workers[i]);
}

WorkerThreads::~WorkerThreads() {
  {
    const std::scoped_lock lock(mutex_);
    ending_ = true;
  }
  for (Seat& seat : seats_) seat.task_given.notify_one();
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
  seat.task_given.wait(lock, [&] { return ending_ || seat.task; });
  return ending_ ? std::nullopt : std::exchange(seat.task, std::nullopt);
}

void WorkerThreads::run(std::size_t worker) {
  Seat& seat = seats_[worker];
  const Report report = [&](double share, double amount) {
    const std::scoped_lock lock(mutex_);
    if (ending_) throw Error("the job has ended");
    seat.advance = {share, amount + seat.advance.value_or(Advance{}).amount};
  };
  tbb::task_arena arena(concurrency_);
  while (const std::optional<Bytes> task = wait_for_task(seat)) {
    Outcome outcome{.worker = worker};
    try {
      arena.execute([&] { outcome.answer = seat.worker.work(*task, report); });
    } catch (...) {
      outcome.failure = std::current_exception();
    }
    const std::scoped_lock lock(mutex_);
    outcomes_.push_back(std::move(outcome));
    task_ended_.notify_one();
  }
  seat.worker.work = nullptr;  // what it holds on a GPU is freed by the thread that has selected it
}

}  // namespace gridmate::jobs
