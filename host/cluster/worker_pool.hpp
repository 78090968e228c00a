#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/cluster/cluster.hpp"
#include "host/cluster/member_list.hpp"

namespace gridmate {

/// Does tasks one after another, on a thread of its own.
struct Worker {
  std::string name;         ///< as in "node7/gpu1"
  std::string description;  ///< as in "cuda (NVIDIA H100)"
  /// The progress in its context is that of the task, and it stops when the job has ended.
  std::function<Bytes(const Bytes& task, const JobContext& context)> work;
};

/// Decides who does what. All calls come on the thread that runs it, and may throw to end the job.
/// `member` is a place in WorkerPool::member_list().
class Schedule {
 public:
  virtual ~Schedule() = default;

  virtual bool finished() const = 0;

  /// For a member that is idle. If there is nothing, it asks again after each answer or loss.
  virtual std::optional<Bytes> next_task(std::size_t member) = 0;

  virtual void on_answer(std::size_t member, const Bytes& answer) = 0;

  /// The member's device has faulted, or its rank has fallen silent. Its task is not done, and no
  /// answer to it will come. After a silence it may ask for tasks again.
  virtual void on_loss(std::size_t member) = 0;

  /// If not, the members of a silent rank keep their tasks, and the schedule must watch them.
  virtual bool replaces_silent_ranks() const { return true; }

  /// What the member's task has reported.
  virtual void on_progress(std::size_t /*member*/, double /*share*/, double /*amount*/) {}

  /// About ten times a second.
  virtual void on_tick() {}
};

/// The workers of all ranks. Every rank makes one; then the lead runs schedules and the rest serve.
///
/// A worker that throws DeviceFault is lost, as MemberList says. So are those of a rank that falls
/// silent, until it answers again. Any other failure is thrown on the lead at once, as is Stopped
/// when any rank is asked to stop.
class WorkerPool {
 public:
  /// On the lead, waits until it knows the workers of every rank.
  WorkerPool(Cluster& cluster, const std::vector<Worker>& workers, const JobContext& context);
  ~WorkerPool();

  /// Those of all ranks, in their order. Only the lead knows them.
  const MemberList& member_list() const { return member_list_; }

  /// As in "cpu (8 threads, AVX2)" or "16 x cuda (NVIDIA H100) in 4 ranks".
  std::string description() const;

  /// Returns when the schedule has finished. Another may follow if no worker is still busy.
  void run(Schedule& schedule);

  /// Does what the lead asks, until the lead leaves the cluster.
  void serve();

 private:
  using Clock = std::chrono::steady_clock;
  class Threads;
  struct News;

  struct Member {
    int rank = 0;
    std::size_t state = 0;
    bool is_busy = false;
    bool is_away = false;  ///< lost to silence alone; what it tells of its task is void
  };

  void meet_ranks(const std::vector<Worker>& own);
  void hand_out(Schedule& schedule);
  bool heed_silence(Schedule& schedule);
  std::optional<News> next_news();
  std::optional<News> news_of_outcome(std::chrono::microseconds patience);
  bool hear(const News& news, Schedule& schedule);

  Cluster& cluster_;
  JobContext context_;
  MemberList member_list_;
  std::vector<Member> members_;
  std::vector<std::size_t> first_member_;  ///< of each rank
  std::vector<std::size_t> idle_;
  Clock::time_point last_message_ = Clock::now();
  std::unique_ptr<Threads> threads_;
};

}  // namespace gridmate
