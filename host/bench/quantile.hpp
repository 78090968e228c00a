#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace gridmate::jobs::bench {

/// The value that `share` of some values lie below. There is at least one.
inline double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const std::size_t above = std::min(below + 1, values.size() - 1);
  return std::lerp(values[below], values[above], place - static_cast<double>(below));
}

}  // namespace gridmate::jobs::bench
