#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>
#include "host/cluster/transport.hpp"
#include "host/system/job_context.hpp"

namespace gridmate {

// What the environment says of the program that has started this process: mpirun, mpiexec or srun.

/// Open MPI gives each rank a terminal of its own, wherever its output goes in the end.
bool has_false_terminal();

/// Whether an MPI launcher has started this process, even as its only rank.
bool under_mpi();

/// What a rank was started to do.
struct JobId {
  std::string job;        ///< the same for all ranks that work together
  bool is_shard = false;  ///< it has a share of its own, so it may do without the other ranks
};

/// The processes that do one job together. Rank 0 leads: it alone prints, and decides the exit
/// status. Until it joins others, a process is a cluster by itself. Only one thread may use it.
///
/// A thread of its own sends pulses and listens, so that a rank which is only busy is not taken for
/// gone. Silence is counted in that thread's looks, not by the clock. So a job that was suspended
/// as a whole finds nobody missing when it wakes.
class Cluster {
 public:
  /// The tag of a rank's last message, which holds its error if it had one. Higher ones are free.
  static constexpr int kLeft = 1;

  /// Longer than a network takes to find a new route, and far shorter than MPI takes to give up.
  static constexpr std::chrono::milliseconds kPatience{30'000};

  /// Joins the ranks of mpirun or srun that were given the same job, if there are any.
  void join(const JobId& job_id, const JobContext& context);

  /// `hosts` names that of each rank.
  void join(std::unique_ptr<Transport> transport, std::vector<std::string> hosts,
            JobContext context, std::chrono::milliseconds patience = kPatience);

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool leads() const { return rank_ == 0; }

  /// What each rank has given. All must call it, before anything that can fail on only some.
  /// The lead throws if one falls silent.
  std::vector<Bytes> gather(const Bytes& mine);

  /// Between the lead and another rank. Neither waits.
  void send(int rank, int tag, Bytes bytes);
  std::optional<Message> receive();

  /// For the lead: whether a rank is stopped, or cut off. It may come back.
  bool is_silent(int rank) const;

  /// As in "silent for 30 s".
  std::string silence() const;

  /// Throws if a rank is silent, for those steps that need them all.
  void require_all() const;

  /// Tells the lead, or as the lead all others, that this rank is done, and waits until they are.
  /// Returns false, with a warning, if some did not answer: only abandon() may follow then.
  [[nodiscard]] bool leave(const std::string& error);

  /// Has the launcher end all ranks, this one too.
  void abandon(int status);

 private:
  std::optional<Message> next_from_transport();
  bool look(bool pulses);

  std::vector<std::string> hosts_;
  JobContext context_;
  std::chrono::milliseconds patience_ = kPatience;
  int rank_ = 0;
  int size_ = 1;
  std::vector<int> peers_;  ///< all ranks but the lead, or only the lead
  std::set<int> left_;      ///< the ranks whose last message has come

  mutable std::mutex mutex_;  ///< for the next three, which the watcher uses too
  std::unique_ptr<Transport> transport_;
  std::vector<int> silent_looks_{0};  ///< by rank
  std::deque<Message> inbox_;
  std::jthread watcher_;
};

/// How long to sleep between looks for a message. MPI's own waits spin, on a core that has work.
std::chrono::microseconds poll_interval(std::chrono::steady_clock::time_point last_message);

}  // namespace gridmate
