#pragma once

// The last plies below a child set. Each position is counted once, and each parent then adds up the
// counts of its children. That goes to its root's entry of `totals`, times its paths, and to its
// own totals if it has any.

#include "core/perft/options.hpp"
#include "cuda/perft/child_set.cuh"

namespace gridmate::cuda {

/// What is counted at the bottom of the tree.
struct LeafKind {
  int most_plies;
  std::size_t figures;         ///< in an entry of the totals
  std::size_t bytes_per_seed;  ///< that it takes beside the child set
  void (*add_up)(const ChildSetView& child_set, int plies, SharedCount* totals,
                 const Stream& stream);
};

extern const LeafKind kNodeCount;

/// One ply is classified: a second would save no more in merging than it costs in moves.
extern const LeafKind kMoveStatistics;

}  // namespace gridmate::cuda
