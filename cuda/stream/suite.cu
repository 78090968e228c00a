// The shallow trees of a perft suite.

#include "cuda/perft/two_plies.cuh"
#include "cuda/stream/steps.cuh"

namespace gridmate::cuda::stream {
namespace {

using perft_tuning::kLeafBlock;
using perft_tuning::kLeafBlocksPerSm;

__device__ bool wants(const View& view, std::uint32_t stretch, int depth) {
  return view.is_plain(stretch) && view.cases[stretch].wanted.wants(depth);
}

/// A thread a position.
__global__ void __launch_bounds__(kLeafBlock, kLeafBlocksPerSm) count_depth_two(View view) {
  const std::uint32_t stretch = thread_index();
  const bool wanted = wants(view, stretch, 2);
  if (!__any_sync(kAllLanes, wanted)) return;
  const unsigned nodes = count_two_plies(wanted ? view.positions[stretch].board : Board{}, wanted);
  if (wanted) view.cases[stretch].nodes[2] = nodes;
}

/// A warp a position, and a lane for each of its moves.
__global__ void __launch_bounds__(kLeafBlock, kLeafBlocksPerSm) count_depth_three(View view) {
  const std::uint32_t stretch = thread_index() / kWarpSize;
  if (!wants(view, stretch, 3)) return;
  const Board root = view.positions[stretch].board;
  unsigned nodes = 0;
  int first = 0;
  int count = 0;
  do {
    Move own = kNullMove;
    count = 0;
    for_each_move(root, [&](Move move) { own = count++ == first + lane_index() ? move : own; });
    const bool exists = first + lane_index() < count;
    nodes += count_two_plies(exists ? play_loosely(root, own) : root, exists);
    first += kWarpSize;
  } while (first < count);
  nodes = warp_sum(nodes);
  if (lane_index() == 0) view.cases[stretch].nodes[3] = nodes;
}

/// The host counts again, and words the message, where a record states another count.
__global__ void compare_counts(View view) {
  const std::uint32_t stretch = thread_index();
  if (!view.is_plain(stretch)) return;
  Case& item = view.cases[stretch];
  item.nodes[0] = 1;
  if (item.wanted.wants(1)) item.nodes[1] = count_moves(view.positions[stretch].board);
  bool wrong = false;
  for (int depth = 0; depth <= plain::kDeepestSuite; ++depth) {
    wrong |= item.wanted.states(depth) && item.wanted.nodes[depth] != item.nodes[depth];
  }
  view.stretches[stretch].declined = wrong;
  if (wrong) atomicAdd(&view.totals->wrong_counts, 1);
}

}  // namespace

void count_cases(const View& view, const Stream& stream) {
  const auto asks = [&](int depth) {
    return depth == view.depth.depth || (depth < view.depth.depth && view.depth.and_less);
  };
  const std::size_t count = view.most_stretches;
  if (asks(2)) launch(count_depth_two, count, kLeafBlock, stream, view);
  if (asks(3)) launch(count_depth_three, count * kWarpSize, kLeafBlock, stream, view);
  launch(compare_counts, count, kRowBlock, stream, view);
}

}  // namespace gridmate::cuda::stream
