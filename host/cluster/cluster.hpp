#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>
#include "host/cluster/transport.hpp"
#include "host/system/job_context.hpp"

namespace gridmate {

// What the environment says of the program that has started this process: mpirun, mpiexec or srun.

/// Open MPI gives each rank a terminal of its own, wherever its output goes in the end.
bool has_false_terminal();

/// Whether an MPI launcher has started this process, even as its only rank.
bool under_mpi();

class WatchedLine;

/// What a rank was started to do.
struct JobId {
  std::string job;        ///< the same for all ranks that work together
  bool is_shard = false;  ///< it has a share of its own, so it may do without the other ranks
};

/// The processes that do one job together. Rank 0 leads: it alone prints, and decides the exit
/// status. Only the thread that made a cluster may use it.
class Cluster {
 public:
  /// The tag of a rank's last message, which holds its error if it had one. Higher ones are free.
  static constexpr int kLeft = 1;

  /// Longer than a network takes to find a new route, and far shorter than MPI takes to give up.
  static constexpr std::chrono::milliseconds kPatience{30'000};

  /// This process alone.
  Cluster();
  Cluster(Cluster&&) noexcept;
  Cluster& operator=(Cluster&&) noexcept;
  ~Cluster();

  /// `hosts` names that of each rank.
  Cluster(std::unique_ptr<Transport> transport, std::vector<std::string> hosts, JobContext context,
          std::chrono::milliseconds patience = kPatience);

  /// The ranks of mpirun or srun that were given the same job, or this process alone.
  static Cluster join(const JobId& job_id, const JobContext& context);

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
  std::string name_of(int rank) const;

  std::unique_ptr<WatchedLine> line_;
  std::vector<std::string> hosts_;
  JobContext context_;
  std::chrono::milliseconds patience_ = kPatience;
  int rank_ = 0;
  int size_ = 1;
  std::set<int> left_;  ///< the ranks whose last message has come
};

/// How long to sleep between looks for a message. MPI's own waits spin, on a core that has work.
std::chrono::microseconds poll_interval(std::chrono::steady_clock::time_point last_message);

}  // namespace gridmate
