#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace gridmate {

using Bytes = std::string;

struct Message {
  int rank = 0;  ///< of the sender
  int tag = 0;
  Bytes bytes;
};

/// Carries bytes between ranks. One thread at a time may use it, and the one that made it ends it.
class Transport {
 public:
  /// Waits for all ranks that the launcher started.
  virtual ~Transport() = default;

  /// As in "Open MPI v4.1.4".
  virtual std::string library() const = 0;

  virtual int rank() const = 0;
  virtual int size() const = 0;

  /// What each rank has given. All must call it. While it lasts it calls `wait`, during which
  /// others may send and receive. If that throws, nothing more can be gathered.
  virtual std::vector<Bytes> gather(const Bytes& mine, const std::function<void()>& wait) = 0;

  /// From now on, knows only the ranks of the same `group`, numbered anew. All must call it.
  virtual void split(int group) = 0;

  /// Neither of these waits, even for a rank that stops within a message. Messages from one rank to
  /// another keep their order.
  virtual void send(int rank, int tag, Bytes bytes) = 0;
  virtual std::optional<Message> receive() = 0;

  /// Has the launcher end all ranks, and then itself with `status`.
  virtual void abort(int status) = 0;
};

}  // namespace gridmate

/// The entry of libgridmate_mpi.so and libgridmate_mpich.so. The caller owns the result.
extern "C" gridmate::Transport* gridmate_new_mpi_transport();
