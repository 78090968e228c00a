#pragma once

// Which devices are slow or missing. Rates are only ever compared at one size of one unit.

#include <optional>
#include <span>
#include <vector>

#include "host/bench/results.hpp"

namespace gridmate::jobs::bench {

/// A device's rate beside the rate that it is held to.
struct Comparison {
  Measurement own;
  Measurement standard;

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
std::vector<const DeviceResult*> counterparts(const Identity& device,
                                              std::span<const DeviceResult> old);

/// Marks the devices that fall short of their kind, or of `old`, by more than the tolerance. A
/// shortfall that the spread of the samples can explain gets a warning instead.
Standings judge_speed(Results& results, std::span<const DeviceResult> old);

bool has_gpu(std::span<const DeviceResult> devices);

/// Those that were found. Where there are GPUs, a rank that fell back on its CPU does not count.
std::size_t count_present(std::span<const DeviceResult> devices);

/// Adds a problem if too few devices are present, which says as well as it can which are not.
/// Other signs that a GPU has gone get a warning.
void judge_presence(Results& results, std::size_t expected, std::span<const DeviceResult> old);

}  // namespace gridmate::jobs::bench
