#pragma once

// How the ranks on one machine share its GPUs, cores and memory.

#include <string>
#include <vector>

#include "host/jobs/backends.hpp"
#include "host/jobs/cluster/cluster.hpp"

namespace gridmate::jobs {

/// What one rank can reach. A scheduler may show each rank other GPUs, or number them otherwise.
struct Reach {
  std::string host;
  std::vector<std::string> gpus;  ///< names that are the same for all ranks
  std::vector<int> cores;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(host, gpus, cores);
  }
};

struct Share {
  std::vector<std::size_t> gpus;  ///< places in the rank's own list
  int threads = 1;
  Placement placement;
};

/// Every GPU goes to one rank. Ranks that are left without one join the least crowded.
Share share_of(const std::vector<Reach>& ranks, int rank);

/// Narrows `options`, and `threads` if it is 0, to this rank's share. All ranks must call it.
void take_share(Cluster& cluster, BackendOptions& options, int& threads);

}  // namespace gridmate::jobs
