#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "host/jobs/cluster/cluster.hpp"
#include "host/jobs/cluster/worker.hpp"

namespace gridmate::jobs {

/// Decides who does what. All calls come on the thread that runs it, and may throw to end the job.
/// `member` is a place in Crew::members().
class Schedule {
 public:
  virtual ~Schedule() = default;

  virtual bool finished() const = 0;

  /// For a member that is idle. If there is nothing, it asks again after each answer or loss.
  virtual std::optional<Bytes> next_task(std::size_t member) = 0;

  virtual void on_answer(std::size_t member, const Bytes& answer) = 0;

  /// The member's device has faulted. Its task is not done, and it will take no other.
  virtual void on_loss(std::size_t member) = 0;

  /// What the member's task has reported.
  virtual void on_progress(std::size_t /*member*/, double /*share*/, double /*amount*/) {}

  /// About ten times a second.
  virtual void on_tick() {}
};

/// The workers of all ranks. Every rank makes one; then the lead runs schedules and the rest serve.
///
/// A worker that throws DeviceFault is dropped with a warning, and the fault of the last is thrown.
/// Any other failure is thrown on the lead at once, as is Stopped when any rank has had a signal.
class Crew {
 public:
  struct Member {
    std::string name;
    std::string description;
    int rank = 0;
    std::size_t seat = 0;  ///< among the workers of its rank
    bool busy = false;
    bool lost = false;
  };

  /// On the lead, waits until it knows the workers of every rank.
  Crew(Cluster& cluster, std::vector<Worker> workers, MessageSink warn);

  /// Those of all ranks, in their order. Only the lead knows them.
  const std::vector<Member>& members() const { return members_; }

  /// As in "cpu (8 threads, AVX2)" or "16 x cuda (NVIDIA H100) in 4 ranks".
  std::string description() const;

  /// Returns when the schedule has finished. Another may follow if no member is still busy.
  void run(Schedule& schedule);

  /// Does what the lead asks, until the lead leaves the cluster.
  void serve();

 private:
  using Clock = std::chrono::steady_clock;
  struct News;

  void meet_ranks();
  void hand_out(Schedule& schedule, std::vector<std::size_t>& idle);
  std::optional<News> next_news();
  std::optional<News> news_of_outcome(std::chrono::microseconds patience);
  std::optional<News> news_of_progress(std::size_t seat);
  bool hear(const News& news, Schedule& schedule);
  void lose(Member& member, const std::string& fault);

  Cluster& cluster_;
  MessageSink warn_;
  std::vector<Member> members_;
  std::vector<std::size_t> first_member_;  ///< of each rank
  Clock::time_point last_message_ = Clock::now();
  WorkerThreads threads_;
};

}  // namespace gridmate::jobs
