#pragma once

// Where the arrays of a chunk lie, and how much memory they can take.

#include "cuda/stream/view.cuh"
#include "cuda/stream/workspace.cuh"

namespace gridmate::cuda::stream {

using Tests = std::array<FilterSteps, kTestedStages>;

/// Starts to send up what the kernels must know of the order, but for its text.
Tests lay_out_plan(const StreamOrder& order, Workspace& space, View& view);

/// Returns the room for the text.
char* lay_out_records(const StreamOrder& order, Workspace& space, View& view);

/// Once the rows are counted and the gaps are known.
void lay_out_rows(const StreamPlan& plan, Workspace& space, View& view);

/// The most memory that a chunk takes for each byte of its text.
struct Growth {
  std::size_t on_device;
  std::size_t on_host;
};

Growth growth_of(const StreamPlan& plan, bool of_games);

}  // namespace gridmate::cuda::stream
