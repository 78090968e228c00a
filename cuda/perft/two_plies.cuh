#pragma once

#include "core/perft/two_plies.hpp"
#include "cuda/perft/warp_queue.cuh"

namespace gridmate::cuda {

/// Perft 2 of each lane's board, if that `exists`. A lane sums the replies to its own plain moves,
/// and the warp shares the sharp moves, which have to be played. The whole warp must make this
/// call, in a block of kLeafBlock threads.
__device__ __forceinline__ unsigned count_two_plies(const Board& board, bool exists) {
  constexpr int kWarps = perft_tuning::kLeafBlock / kWarpSize;
  __shared__ WarpQueue queues[kWarps];
  __shared__ unsigned sharp_replies[kWarps][kWarpSize];
  const int warp = threadIdx.x / kWarpSize;
  sharp_replies[warp][lane_index()] = 0;

  unsigned plain_replies = 0;
  queues[warp].share(
      board,
      [&](auto push) {
        if (exists) plain_replies = count_plain_replies(board, push, push);
      },
      [&](int owner, const Board& parent, Move move) {
        atomicAdd(&sharp_replies[warp][owner], count_replies(parent, move));
      });
  return plain_replies + sharp_replies[warp][lane_index()];
}

}  // namespace gridmate::cuda
