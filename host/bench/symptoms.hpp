#pragma once

// What in a GPU's telemetry could make it slow.

#include <span>
#include <string>
#include <vector>

#include "host/bench/measure/units.hpp"
#include "host/bench/telemetry.hpp"

namespace gridmate::jobs::bench {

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
