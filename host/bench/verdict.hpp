#pragma once

// Which devices are slow or missing, and why.

#include <optional>
#include <span>
#include <string>
#include <vector>
#include "host/bench/measure/units.hpp"
#include "host/bench/results.hpp"
#include "host/bench/telemetry.hpp"

namespace gridmate::jobs::bench {

// Sets rates beside those that they are held to: only ever at one size of one unit.

/// A device's rate beside the rate that it is held to.
struct Comparison {
  Measurement own;
  Measurement standard;
  double noise = 1;  ///< the factor by which two such rates may differ for no reason

  double ratio() const { return own.median / standard.median; }
};

/// How a device did in one unit.
struct UnitScore {
  /// At the largest size that both it and half of its kind reached.
  std::optional<Measurement> shown;
  std::optional<Comparison> with_peers;
  std::optional<Comparison> with_old;
  bool slow = false;
};

/// For each device, a score in each of units().
using Scores = std::vector<std::vector<UnitScore>>;

/// What a device is held to in an old run: itself, or if it was not there, all of its kind.
Group counterparts(const Identity& device, std::span<const DeviceResult> old);

/// Marks the devices that fall short of their kind, or of `old`, by more than the tolerance. Where
/// noise could explain a shortfall, or hide one in every unit, it warns instead. This replaces any
/// earlier verdict on speed.
Scores judge_speed(Results& results, std::span<const DeviceResult> old);

/// The scores behind the verdict that a saved run has already.
Scores recall_scores(const Results& results);

// Which devices are missing.

bool has_gpu(std::span<const DeviceResult> devices);

/// Those that were found. Where there are GPUs, a rank that fell back on its CPU does not count.
std::size_t count_present(std::span<const DeviceResult> devices);

/// Adds a problem if too few devices are present, which says as well as it can which are not.
/// Other signs that a GPU has gone get a warning.
void judge_presence(Results& results, std::size_t expected, std::span<const DeviceResult> old);

// What in a GPU's telemetry could make it slow.

struct Symptom {
  std::string text;
  bool is_defect = false;  ///< a healthy GPU never shows it
  bool is_of_link = false;

  bool bears_on(Bound bound) const {
    return bound == Bound::kFeed || is_of_link == (bound == Bound::kLink || bound == Bound::kPath);
  }
};

std::vector<Symptom> symptoms_of(const Telemetry& telemetry);

/// A sentence on why a GPU is slow in units with these bounds.
std::string likely_cause(const Telemetry& telemetry, std::span<const Bound> bounds);

}  // namespace gridmate::jobs::bench
