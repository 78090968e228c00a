#pragma once

#include <span>
#include <vector>

#include "host/bench/results.hpp"

namespace gridmate::jobs::bench {

using Group = std::vector<const DeviceResult*>;

template <class Predicate>
Group those_of(std::span<const DeviceResult> devices, const Predicate& belongs) {
  Group group;
  for (const DeviceResult& device : devices) {
    if (belongs(device)) group.push_back(&device);
  }
  return group;
}

/// A GPU's name changes with the ranks and with what a scheduler shows them.
inline bool is_same_device(const Identity& a, const Identity& b) {
  return a.host == b.host && a.uuid == b.uuid && (a.is_gpu() || a.name == b.name);
}

}  // namespace gridmate::jobs::bench
