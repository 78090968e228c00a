#pragma once

#include <array>
#include <span>

#include "core/rules/outcome.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/lanes/lanes.hpp"

namespace gridmate::cpu {

/// `occurrences_of(i)` says how often the position has stood.
template <class Occurrences>
void label_all(std::span<const Position> positions, Occurrences occurrences_of, Labels* labels) {
  std::size_t done = 0;
#ifdef __x86_64__
  for (const bool vectors = uses_avx2(); vectors && done + kLanes <= positions.size();) {
    std::array<std::uint64_t, kLanes> counts;
    const unsigned checks = count_moves_avx2(&positions[done], counts.data());
    for (std::size_t lane = 0; lane < kLanes; ++lane, ++done) {
      labels[done] = label(positions[done], occurrences_of(done), static_cast<int>(counts[lane]),
                           (checks >> lane) & 1);
    }
  }
#endif
  for (; done < positions.size(); ++done)
    labels[done] = label(positions[done], occurrences_of(done));
}

}  // namespace gridmate::cpu
