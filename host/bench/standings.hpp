#pragma once

// Sets rates beside those that they are held to: only ever at one size of one unit.

#include <optional>
#include <span>
#include <vector>

#include "host/bench/groups.hpp"

namespace gridmate::jobs::bench {

/// A device's rate beside the rate that it is held to.
struct Comparison {
  Measurement own;
  Measurement standard;
  double noise = 1;  ///< the factor by which two such rates may differ for no reason

  double ratio() const { return own.median / standard.median; }
};

/// How a device did in one unit.
struct Standing {
  /// At the largest size that both it and half of its kind reached.
  std::optional<Measurement> shown;
  std::optional<Comparison> with_peers;
  std::optional<Comparison> with_old;
  bool slow = false;
};

/// For each device, a standing in each of units().
using Standings = std::vector<std::vector<Standing>>;

/// What a device is held to in an old run: itself, or if it was not there, all of its kind.
Group counterparts(const Identity& device, std::span<const DeviceResult> old);

/// Sets the `old_rates` of each device.
void hold_to_old(Results& results, std::span<const DeviceResult> old);

/// None is marked as slow yet.
Standings standings_of(const Results& results);

}  // namespace gridmate::jobs::bench
