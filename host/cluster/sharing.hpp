#pragma once

// How the ranks on one machine share its GPUs, cores and memory.

#include <string>
#include <vector>

#include "host/cluster/cluster.hpp"
#include "host/cluster/devices.hpp"

namespace gridmate {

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

/// Narrows `options` to this rank's share. All ranks must call it.
void take_share(Cluster& cluster, BackendOptions& options);

}  // namespace gridmate
