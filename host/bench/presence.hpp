#pragma once

// Which devices are missing.

#include <span>

#include "host/bench/results.hpp"

namespace gridmate::jobs::bench {

bool has_gpu(std::span<const DeviceResult> devices);

/// Those that were found. Where there are GPUs, a rank that fell back on its CPU does not count.
std::size_t count_present(std::span<const DeviceResult> devices);

/// Adds a problem if too few devices are present, which says as well as it can which are not.
/// Other signs that a GPU has gone get a warning.
void judge_presence(Results& results, std::size_t expected, std::span<const DeviceResult> old);

}  // namespace gridmate::jobs::bench
