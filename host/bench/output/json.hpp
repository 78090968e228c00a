#pragma once

// The file of `--json` and `--compare`. Fields and units may be added within a version, so the
// reader does without those that the first release lacked.

#include <string>
#include <string_view>

#include "host/bench/results.hpp"

namespace gridmate::jobs::bench {

inline constexpr std::string_view kJsonFormat = "gridmate-bench";
inline constexpr int kJsonVersion = 1;

std::string to_json(const Results& results);

/// Throws an Error with the reason unless the file is whole and its rates compare with ours.
/// `doing` completes "cannot ... FILE".
Results read_run(const std::string& path, std::string_view doing = "read");

}  // namespace gridmate::jobs::bench
