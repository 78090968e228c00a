#include "cuda/perft/leaves.cuh"

#include "core/perft/move_statistics.hpp"
#include "cuda/attack_tables.cuh"
#include "cuda/perft/two_plies.cuh"

namespace gridmate::cuda {
namespace {

using namespace perft_tuning;

constexpr int kWarpsPerBlock = kLeafBlock / kWarpSize;

/// A thread's node. Threads past the frontier's end stay to help their warp.
class Leaf {
 public:
  __device__ explicit Leaf(const FrontierView& frontier)
      : frontier_(frontier), node_(min(thread_index(), frontier.size - 1)) {}

  __device__ bool exists() const { return thread_index() < frontier_.size; }
  __device__ AlignedBoard board() const { return frontier_.boards[node_]; }

  /// Adds `count` for each path to this node to `totals[stride * root]`, with one atomic for each
  /// root in the warp. The whole warp must make this call.
  __device__ void add_to(SharedCount* totals, int stride, unsigned count) const {
    const unsigned root = frontier_.roots[node_];
    const unsigned siblings = __match_any_sync(kAllLanes, root);
    Count sum = saturating_multiply(frontier_.paths[node_].value(), exists() ? count : 0);
#pragma unroll
    for (int step = 1; step < kWarpSize; step *= 2) {
      const auto from_above = [&](Count half) {
        return Count{__shfl_down_sync(kAllLanes, static_cast<std::uint64_t>(half), step)};
      };
      const Count above = from_above(sum >> 64) << 64 | from_above(sum);
      if ((siblings >> lane_index() >> step) & 1) sum = saturating_add(sum, above);
    }
    if (lane_index() == __ffs(siblings) - 1 && sum != 0) totals[stride * root].add(sum);
  }

 private:
  const FrontierView& frontier_;
  unsigned node_;
};

__global__ void count_paths(FrontierView frontier, SharedCount* totals, int stride) {
  Leaf(frontier).add_to(totals, stride, 1);
}

__global__ void count_one_ply(FrontierView frontier, SharedCount* totals) {
  const Leaf leaf(frontier);
  leaf.add_to(totals, 1, count_moves(leaf.board()));
}

/// Nearly all of perft's time.
__global__ void __launch_bounds__(kLeafBlock, kLeafBlocksPerSm)
    count_last_two_plies(FrontierView frontier, SharedCount* totals) {
  const Leaf leaf(frontier);
  leaf.add_to(totals, 1, count_two_plies(leaf.board(), leaf.exists()));
}

__global__ void __launch_bounds__(kLeafBlock, kLeafBlocksPerSm)
    classify_one_ply(FrontierView frontier, SharedCount* totals) {
  __shared__ WarpQueue queues[kWarpsPerBlock];
  __shared__ unsigned counts[kWarpsPerBlock][kStatisticCount][kWarpSize];
  const int warp = threadIdx.x / kWarpSize;
  for (auto& statistic : counts[warp]) statistic[lane_index()] = 0;

  const Leaf leaf(frontier);
  const Board board = leaf.board();
  queues[warp].share(
      board,
      [&](auto push) {
        if (leaf.exists()) for_each_move(board, push);
      },
      [&](int owner, const Board& parent, Move move) {
        classify_move(parent, move,
                      [&](Statistic statistic) { atomicAdd(&counts[warp][statistic][owner], 1); });
      });
#pragma unroll 1
  for (int statistic = 0; statistic < kStatisticCount; ++statistic) {
    leaf.add_to(totals + statistic, kStatisticCount, counts[warp][statistic][lane_index()]);
  }
}

}  // namespace

void load_leaf_kernels(const Stream& stream) { upload_attack_tables(stream); }

void count_leaves(const Frontier& frontier, int depth, SharedCount* totals, const Stream& stream) {
  if (depth == 0) {
    launch(count_paths, frontier.size(), kLeafBlock, stream, frontier.view(), totals, 1);
  } else {
    launch(depth == 1 ? count_one_ply : count_last_two_plies, frontier.size(), kLeafBlock, stream,
           frontier.view(), totals);
  }
}

void classify_leaves(const Frontier& frontier, int depth, SharedCount* totals,
                     const Stream& stream) {
  if (depth == 0) {
    launch(count_paths, frontier.size(), kLeafBlock, stream, frontier.view(), totals + kNodes,
           int{kStatisticCount});
  } else {
    launch(classify_one_ply, frontier.size(), kLeafBlock, stream, frontier.view(), totals);
  }
}

}  // namespace gridmate::cuda
