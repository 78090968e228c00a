#pragma once

#include "core/memory_probe.hpp"
#include "host/bench/measure/watchdog.hpp"
#include "host/bench/results.hpp"

namespace gridmate::jobs::bench {

/// So that a reader could make its words again.
std::string describe(const Pattern& pattern, std::size_t words);

/// Fills the free memory with a pattern and reads it back, then does so with the inverse. A device
/// too slow for that fills as much as it can check in about `seconds`. Throws WrongAnswer.
MemoryCoverage check_memory(MemoryProbe& memory, double seconds, const Heartbeat& heartbeat);

}  // namespace gridmate::jobs::bench
