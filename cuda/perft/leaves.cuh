#pragma once

// The last plies below a frontier. Each function adds to `totals`, which has an entry for each
// root.

#include "core/perft/options.hpp"
#include "cuda/perft/frontier.cuh"

namespace gridmate::cuda {

/// Prepares the current device, once, for the functions below.
void load_leaf_kernels(const Stream& stream);

/// `depth` is 0, 1 or 2.
void count_leaves(const Frontier& frontier, int depth, SharedCount* totals, const Stream& stream);

/// `depth` is 0 or 1. A root's entry is a Statistics<SharedCount>.
void classify_leaves(const Frontier& frontier, int depth, SharedCount* totals,
                     const Stream& stream);

}  // namespace gridmate::cuda
