#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "host/cluster/transport.hpp"
#include "host/system/job_context.hpp"

namespace gridmate {

/// Does tasks one after another, on a thread of its own.
struct Worker {
  std::string name;         ///< as in "node7/gpu1"
  std::string description;  ///< as in "cuda (NVIDIA H100)"
  /// The progress in its context is that of the task, and it stops when the job has ended.
  std::function<Bytes(const Bytes& task, const JobContext& context)> work;
};

/// The workers of this process, each on its thread, with as many oneTBB threads as the caller has.
class WorkerThreads {
 public:
  struct Outcome {
    std::size_t worker = 0;
    Bytes answer;
    std::exception_ptr failure;
  };

  struct Advance {
    double share = 0;
    double amount = 0;
  };

  WorkerThreads(std::vector<Worker> workers, JobContext context);

  /// Cuts the tasks short, and waits for them.
  ~WorkerThreads();

  std::size_t size() const { return states_.size(); }

  /// The worker must have no task.
  void start(std::size_t worker, Bytes task);

  std::optional<Outcome> next_outcome(std::chrono::microseconds patience);

  /// What the worker has reported since the last call, if anything.
  std::optional<Advance> take_advance(std::size_t worker);

 private:
  struct WorkerState {
    Worker worker;
    std::optional<Bytes> task;
    std::optional<Advance> advance;
    std::condition_variable_any task_given;
    std::thread thread;
  };

  void run(std::size_t worker);
  std::optional<Bytes> wait_for_task(WorkerState& state);

  JobContext context_;
  std::stop_source ending_;
  int concurrency_;
  std::vector<WorkerState> states_;
  std::mutex mutex_;
  std::condition_variable task_ended_;
  std::deque<Outcome> outcomes_;
};

}  // namespace gridmate
