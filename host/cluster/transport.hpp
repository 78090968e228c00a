#pragma once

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

/// Carries bytes between ranks. Only the thread that made it may use it.
class Transport {
 public:
  /// Waits for all ranks that the launcher started.
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;

  /// What each rank has given. All must call it.
  virtual std::vector<Bytes> gather(const Bytes& mine) = 0;

  /// From now on, knows only the ranks of the same `group`, numbered anew. All must call it.
  virtual void split(int group) = 0;

  /// Neither of these waits. Messages from one rank to another keep their order.
  virtual void send(int rank, int tag, Bytes bytes) = 0;
  virtual std::optional<Message> receive() = 0;
};

}  // namespace gridmate

/// The entry of libgridmate_mpi.so. The caller owns the result.
extern "C" gridmate::Transport* gridmate_new_mpi_transport();
