#pragma once

// What the lead of a perft job and its workers send each other.

#include <string>
#include <vector>
#include "host/cluster/devices.hpp"
#include "host/cluster/wire.hpp"
#include "host/cluster/worker_pool.hpp"
#include "host/perft/verifier.hpp"

namespace gridmate::jobs {

struct PerftTask {
  /// See Split::Run.
  struct Run {
    Position first;  ///< the others differ only in their boards
    int depth = 0;
    std::size_t size = 0;      ///< its roots
    std::size_t slices = 0;    ///< if any, of its one root
    double share_of_tree = 0;  ///< 0 for a whole tree
    double work = 0;
    double work_of_a_root = 0;
  };

  std::vector<Run> runs;
  std::vector<Board> roots;
  std::vector<Count> paths;
  std::vector<Slice> slices;
  std::vector<Place> places;  ///< of each run, if the reference is to check samples
  bool on_cpu = false;        ///< in place of the worker's device, for a second answer

  template <class Archive>
  void serialize(Archive& archive) {
    archive(as_bytes(runs), as_bytes(roots), as_bytes(paths), as_bytes(slices), places, on_cpu);
  }
};

struct PerftAnswer {
  std::vector<Count> figures;  ///< of each run in turn, multiplicities included
  std::string device;
  double seconds = 0;
  Verified verified;
  Diagnostics mismatches;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(as_bytes(figures), device, seconds, as_bytes(verified), mismatches);
  }
};

/// A worker for each device, which turns a PerftTask into a PerftAnswer. It opens its device with
/// its first task, so that GPUs start side by side, and one that cannot start is only a fault.
std::vector<Worker> perft_workers(const std::vector<Device>& devices, const PerftRequest& request);

}  // namespace gridmate::jobs
