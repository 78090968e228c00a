#pragma once

// Which devices are slow, and why.

#include "host/bench/standings.hpp"

namespace gridmate::jobs::bench {

/// Marks the devices that fall short of their kind, or of `old`, by more than the tolerance. Where
/// noise could explain a shortfall, or hide one in every unit, it warns instead. This replaces any
/// earlier verdict on speed.
Standings judge_speed(Results& results, std::span<const DeviceResult> old);

/// The standings behind the verdict that a saved run has already.
Standings recall_standings(const Results& results);

}  // namespace gridmate::jobs::bench
