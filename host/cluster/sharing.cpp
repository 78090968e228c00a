#include "host/cluster/sharing.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "host/cluster/wire.hpp"

namespace gridmate {
namespace {

/// For each GPU, the ranks that use it.
using Users = std::map<std::string, std::vector<int>>;

Users deal_gpus(const std::vector<Reach>& ranks, const std::vector<int>& neighbours) {
  Users users;
  std::map<int, int> held;
  for (const int rank : neighbours) {
    for (const std::string& gpu : ranks[rank].gpus) {
      if (users.contains(gpu)) continue;
      int taker = rank;
      for (const int other : neighbours) {
        if (std::ranges::count(ranks[other].gpus, gpu) > 0 && held[other] < held[taker])
          taker = other;
      }
      users[gpu] = {taker};
      ++held[taker];
    }
  }
  const auto crowd = [&](const std::string& gpu) { return users[gpu].size(); };
  for (const int rank : neighbours) {
    if (held[rank] == 0 && !ranks[rank].gpus.empty())
      users[*std::ranges::min_element(ranks[rank].gpus, {}, crowd)].push_back(rank);
  }
  return users;
}

int share_of_cores(const std::vector<Reach>& ranks, const std::vector<int>& neighbours, int rank) {
  std::map<int, int> users;
  for (const int other : neighbours) {
    for (const int core : ranks[other].cores) ++users[core];
  }
  double cores = 0;
  for (const int core : ranks[rank].cores) cores += 1.0 / users[core];
  return std::max(1, static_cast<int>(std::lround(cores)));
}

std::vector<int> allowed_cores() {
  constexpr int kMostCores = 16 * CPU_SETSIZE;
  std::vector<cpu_set_t> set(kMostCores / CPU_SETSIZE);
  const std::size_t bytes = set.size() * sizeof(cpu_set_t);
  std::vector<int> cores;
  if (sched_getaffinity(0, bytes, set.data()) != 0) return cores;
  for (int core = 0; core < kMostCores; ++core) {
    if (CPU_ISSET_S(core, bytes, set.data())) cores.push_back(core);
  }
  return cores;
}

std::vector<DeviceInfo> gpus_in_reach(const BackendOptions& options) {
  std::vector<DeviceInfo> gpus;
  try {
    // A rank must not start the GPUs that will be dealt to others.
    for (const Device& device : candidate_devices(options)) {
      if (device.gpu) gpus.push_back(*device.gpu);
    }
  } catch (const Error&) {
    return {};  // the job meets the same error, when there is a way to tell the lead
  }
  return gpus;
}

}  // namespace

Share share_of(const std::vector<Reach>& ranks, int rank) {
  std::vector<int> neighbours;
  for (int other = 0; other < std::ssize(ranks); ++other) {
    if (ranks[other].host == ranks[rank].host) neighbours.push_back(other);
  }
  Share share{.threads = share_of_cores(ranks, neighbours, rank),
              .placement = {.rank = rank, .ranks_on_host = static_cast<int>(neighbours.size())}};
  Users users = deal_gpus(ranks, neighbours);
  for (std::size_t place = 0; place < ranks[rank].gpus.size(); ++place) {
    const std::vector<int>& crowd = users[ranks[rank].gpus[place]];
    const auto found = std::ranges::find(crowd, rank);
    if (found == crowd.end()) continue;
    share.gpus.push_back(place);
    share.placement.ranks_on_gpu =
        std::max(share.placement.ranks_on_gpu, static_cast<int>(crowd.size()));
    share.placement.turn_on_gpu = static_cast<int>(found - crowd.begin());
  }
  return share;
}

void take_share(Cluster& cluster, BackendOptions& options) {
  if (cluster.size() == 1) return;
  const std::vector<DeviceInfo> gpus = gpus_in_reach(options);
  Reach mine{.host = host_name(), .cores = allowed_cores()};
  for (const DeviceInfo& gpu : gpus) mine.gpus.push_back(gpu.pci_address + gpu.uuid);
  std::vector<Reach> ranks;
  for (const Bytes& bytes : cluster.gather(pack(mine))) ranks.push_back(unpack<Reach>(bytes));

  const Share share = share_of(ranks, cluster.rank());
  options.placement = share.placement;
  if (options.threads == 0) options.threads = share.threads;
  if (!share.gpus.empty()) options.devices.clear();
  for (const std::size_t place : share.gpus) options.devices.push_back(gpus[place].index);
}

}  // namespace gridmate
