#pragma once

// The last plies below a child set. Each position is counted once, and each parent then adds up the
// counts of its children, times its paths. `totals` has an entry for each root.

#include "core/perft/options.hpp"
#include "cuda/perft/child_set.cuh"

namespace gridmate::cuda {

/// Prepares the current device, once, for the functions below.
void load_leaf_kernels(const Stream& stream);

/// `depth` is 1 or 2.
void count_leaves(const ChildSetView& child_set, int depth, SharedCount* totals,
                  const Stream& stream);

/// Of one ply. A root's entry is a Statistics<SharedCount>.
void classify_leaves(const ChildSetView& child_set, int depth, SharedCount* totals,
                     const Stream& stream);

}  // namespace gridmate::cuda
