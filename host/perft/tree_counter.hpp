#pragma once

#include <span>

#include "core/backend.hpp"
#include "host/perft/case.hpp"

namespace gridmate::jobs {

/// Fills in what the request asks about each tree. Trees of one depth go to the engine together.
void count_trees(PerftEngine& engine, const PerftRequest& request,
                 std::span<PerftTree* const> trees,
                 const PerftProgress& on_progress = ignore_progress);

/// Subtrees that make one sum: a forest, or if there are slices, those of its one tree.
struct TreePart {
  Forest forest;
  std::span<const Slice> slices{};
};

/// Fills in what the request asks, for the depth of `sum`, which is not 0.
void count_part(PerftEngine& engine, const PerftRequest& request, const TreePart& part,
                PerftTree& sum, const PerftProgress& on_progress);

}  // namespace gridmate::jobs
