#pragma once

// Distinct positions are merged group by group, like any other ply. Only a capture can give two
// groups a child in common, so a set is needed for just the positions whose mover has lost a man.

#include <functional>
#include <optional>

#include "core/perft/frontier_walk.hpp"
#include "core/perft/options.hpp"

namespace gridmate {

struct PassResult {
  std::uint64_t positions;
  double fill;  ///< of the set or of the last plies, whichever was fuller
};

/// What one pass does with the merged children of the last ply.
struct DistinctPass {
  Slice slice;
  Side keyed;
  int army;              ///< the men that their mover had at the root
  std::size_t capacity;  ///< of the set

  GM_INLINE bool wants(const Board& board) const {
    const SliceKey key =
        keyed == Side::kWaiter ? slice_key(board) : key_of_men(board.pieces<Side::kMover>());
    if (slice.contains(key) && slice.contains(key | kRank1)) return true;
    return slice.contains(key | (fine_slice_key(board) & kRank1));
  }

  /// Unless it does, a SliceFilter is all that a quiet move has to pass.
  bool slice_divides_keys() const { return ((slice.first | ~slice.last) & kRank1) != 0; }

  GM_INLINE bool is_of_one_group(const Board& board) const {
    return popcount(board.pieces<Side::kMover>()) == army;
  }

  PassResult result(std::uint64_t positions, std::size_t kept, double fill_of_walk) const {
    return {positions,
            std::max(fill_of_walk, static_cast<double>(kept) / static_cast<double>(capacity))};
  }
};

/// The distinct positions at the end of a `leg`, or nothing if they overflow the set.
using RunPass = std::function<std::optional<PassResult>(const RestOfWalk& leg,
                                                        const DistinctPass& distinct_pass)>;

/// The distinct positions at the end of a tree, in as many passes as the `memory` needs.
std::uint64_t count_distinct(const Board& root, const PerftOptions& options, std::size_t memory,
                             const RunPass& run_pass);

}  // namespace gridmate
