#pragma once

#include <span>
#include "core/engines/backend.hpp"
#include "host/cluster/devices.hpp"
#include "host/formats/input.hpp"
#include "host/perft/case.hpp"
#include "host/system/job_context.hpp"

namespace gridmate::jobs {

/// Fills in what the request asks about each tree. Trees of one depth go to the engine together.
/// They are `related` if they were cut from larger trees.
void count_trees(PerftEngine& engine, const PerftRequest& request,
                 std::span<PerftTree* const> trees,
                 const PerftProgress& on_progress = ignore_progress, bool related = false);

/// Subtrees that make one sum: a forest, or if there are slices, those of its one tree.
struct TreePart {
  Forest forest;
  std::span<const Slice> slices{};
};

/// Fills in what the request asks, for the depth of `sum`, which is not 0.
void count_part(PerftEngine& engine, const PerftRequest& request, const TreePart& part,
                PerftTree& sum, const PerftProgress& on_progress);

/// Holds a counted case against the figures that its row states, and tells of each that is wrong.
/// Those that the request has not asked for are counted here, unless the tree is large.
bool has_right_figures(const PerftCase& item, const PerftRequest& request,
                       const JobContext& context);

/// Of walking this many paths, one by one.
Workload workload_of_nodes(double nodes);

/// Of `times` as many cases as these.
Workload workload_of_cases(std::span<const PerftCase> cases, const PerftRequest& request,
                           int times);

/// Of a text of positions, each to be counted to a small depth.
Workload workload_of_suite(const formats::LikelyText& text, int depth);

}  // namespace gridmate::jobs
