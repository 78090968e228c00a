#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/cluster/transport.hpp"
#include "host/system/job_context.hpp"

namespace gridmate {

/// The processes that do one job together. Rank 0 leads: it alone prints, and decides the exit
/// status. Only the thread that made a cluster may use it.
class Cluster {
 public:
  /// The tag of a rank's last message, which holds its error if it had one. Others are free.
  static constexpr int kLeft = 0;

  /// This process alone.
  Cluster() = default;
  explicit Cluster(std::unique_ptr<Transport> transport);

  /// The ranks of mpirun or srun that were given the same `job`, or this process alone.
  static Cluster join(const std::string& job, const JobContext& context);

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool leads() const { return rank_ == 0; }

  /// What each rank has given. All must call it, before anything that can fail on only some.
  std::vector<Bytes> gather(const Bytes& mine);

  /// Between the lead and another rank. Neither waits.
  void send(int rank, int tag, Bytes bytes);
  std::optional<Message> receive();

  /// Tells the lead, or as the lead all others, that this rank is done, and waits until they are.
  /// Returns false if some did not answer: the process must then end without its destructors.
  [[nodiscard]] bool leave(const std::string& error);

 private:
  std::unique_ptr<Transport> transport_;
  int rank_ = 0;
  int size_ = 1;
  int left_ = 0;  ///< the ranks whose last message has come
};

/// mpirun gives each rank a terminal of its own, wherever its output goes in the end.
bool has_false_terminal();

/// Whether an MPI launcher has started this process, even as its only rank.
bool under_mpi();

/// How long to sleep between looks for a message. MPI's own waits spin, on a core that has work.
std::chrono::microseconds poll_interval(std::chrono::steady_clock::time_point last_message);

}  // namespace gridmate
