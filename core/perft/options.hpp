#pragma once

#include <array>
#include <cstddef>
#include <functional>

#include "core/count.hpp"

namespace gridmate {

inline constexpr int kMaxPerftDepth = 64;

/// What perft can count about the last move of each path.
enum Statistic {
  kNodes,
  kCaptures,  ///< en passant included
  kEnPassant,
  kCastles,
  kPromotions,
  kChecks,            ///< mates included, here and in the next two
  kDiscoveredChecks,  ///< one checker, which is not a piece that moved
  kDoubleChecks,      ///< two checkers or more
  kCheckmates,
  kStatisticCount,
};

template <class Number>
using Statistics = std::array<Number, kStatisticCount>;

inline Statistics<Count> saturating_add(Statistics<Count> a, const Statistics<Count>& b) {
  for (int i = 0; i < kStatisticCount; ++i) a[i] = saturating_add(a[i], b[i]);
  return a;
}

struct PerftOptions {
  int depth = 0;
  bool merge = true;  ///< count equal positions once, and multiply

  /// Hears the share of the call that is done, 0 to 1, from any thread. It may throw to stop it.
  std::function<void(double)> on_progress = [](double /*share*/) {};
};

}  // namespace gridmate
