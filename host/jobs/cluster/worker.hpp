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

#include "host/jobs/cluster/transport.hpp"

namespace gridmate::jobs {

/// Hears, from any thread, the share of a task that is done and the amount of work since it last
/// heard. Call it often: it throws when the job has ended, and that is how a task is cut short.
using Report = std::function<void(double share, double amount)>;

/// Does tasks one after another, on a thread of its own.
struct Worker {
  std::string name;         ///< as in "node7/gpu1"
  std::string description;  ///< as in "cuda (NVIDIA H100)"
  std::function<Bytes(const Bytes& task, const Report& report)> work;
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

  explicit WorkerThreads(std::vector<Worker> workers);

  /// Cuts the tasks short, and waits for them.
  ~WorkerThreads();

  std::size_t size() const { return seats_.size(); }

  /// The worker must have no task.
  void start(std::size_t worker, Bytes task);

  std::optional<Outcome> next_outcome(std::chrono::microseconds patience);

  /// What the worker has reported since the last call, if anything.
  std::optional<Advance> take_advance(std::size_t worker);

 private:
  struct Seat {
    Worker worker;
    std::optional<Bytes> task;
    std::optional<Advance> advance;
    std::condition_variable task_given;
    std::thread thread;
  };

  void run(std::size_t worker);
  std::optional<Bytes> wait_for_task(Seat& seat);

  int concurrency_;
  std::vector<Seat> seats_;
  std::mutex mutex_;
  std::condition_variable task_ended_;
  std::deque<Outcome> outcomes_;
  bool ending_ = false;
};

}  // namespace gridmate::jobs
