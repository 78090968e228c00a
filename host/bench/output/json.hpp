#pragma once

// The file of `--json` and `--compare`.

#include <string>
#include <string_view>
#include <vector>

#include "host/bench/results.hpp"

namespace gridmate::jobs::bench {

inline constexpr std::string_view kJsonFormat = "gridmate-bench";
inline constexpr int kJsonVersion = 1;

std::string to_json(const Results& results);

/// The devices of an old run. Throws an Error with the reason unless its rates compare with ours.
std::vector<DeviceResult> read_old_run(const std::string& path);

}  // namespace gridmate::jobs::bench
