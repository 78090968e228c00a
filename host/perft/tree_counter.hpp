#pragma once

#include <span>

#include "core/backend.hpp"
#include "host/perft/case.hpp"

namespace gridmate::jobs {

/// Fills in what the request asks about each tree. Trees of one depth go to the engine together.
void count_trees(PerftEngine& engine, const PerftRequest& request,
                 std::span<PerftTree* const> trees,
                 const PerftProgress& on_progress = ignore_progress);

/// The weighted sum of what the request asks about trees of some depth, which is not 0.
Statistics<Count> count_forest(PerftEngine& engine, const PerftRequest& request,
                               const Forest& forest, int depth, const PerftProgress& on_progress);

}  // namespace gridmate::jobs
