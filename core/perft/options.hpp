#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include "core/perft/count.hpp"
#include "core/perft/slice.hpp"

namespace gridmate {

inline constexpr int kMaxPerftDepth = 64;

/// The last plies of a tree are counted in bulk. The ply before them is merged and never stored.
inline constexpr int kCountedPlies = 2;

/// The ply that decides a path's slice. Checkpoints and shards depend on it.
inline int slice_ply(int depth, bool statistics) { return depth - (statistics ? 2 : 3); }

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

inline Statistics<Count> saturating_product(Statistics<Count> counts, Count factor) {
  for (Count& count : counts) count = saturating_product(count, factor);
  return counts;
}

/// Hears, from any thread, the share of a call that is done, and about how many nodes were counted
/// since it last heard. It may throw to stop the call.
using PerftProgress = std::function<void(double share, double nodes)>;

inline void ignore_progress(double /*share*/, double /*nodes*/) {}

struct PerftOptions {
  int depth = 0;
  bool merge = true;  ///< count equal positions once, and multiply
  PerftProgress on_progress = ignore_progress;

  /// For a forest, the paths with such a key at slice_ply(), which must then be 1 or more. For
  /// distinct positions, those with such a fine key. Other calls take only whole trees.
  Slice slice{};

  /// The roots are cut from one tree, so their own trees have many positions in common.
  bool related = false;
};

/// A stretch of a job's progress, which runs from 0 to 1.
struct ProgressSpan {
  double begin = 0;
  double end = 1;

  double at(std::size_t done, std::size_t total) const {
    return begin + (end - begin) * static_cast<double>(done) / static_cast<double>(total);
  }

  ProgressSpan part(std::size_t first, std::size_t last, std::size_t total) const {
    return {at(first, total), at(last, total)};
  }
};

}  // namespace gridmate
