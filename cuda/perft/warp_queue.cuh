#pragma once

#include "core/board/move.hpp"
#include "cuda/perft/tuning.cuh"
#include "cuda/runtime.cuh"

namespace gridmate::cuda {

/// Shares out the moves of a warp's 32 boards, so that every lane has one to work on however
/// unevenly they fall. Lives in shared memory.
class WarpQueue {
 public:
  /// Each lane calls `generate(push)`, which pushes moves of its `board`. Then some lane calls
  /// `evaluate(owner, board, move)` for each, where `owner` is the lane that pushed it.
  /// The whole warp must make this call.
  template <class Generate, class Evaluate>
  __device__ __forceinline__ void share(const Board& board, Generate generate, Evaluate evaluate) {
    const int lane = lane_index();
    boards_[0][lane] = {board.straight, board.diagonal};
    boards_[1][lane] = {board.special, board.mover};
    int done = 0;
    int left = 0;
    do {
      int slot = -done;
      generate([&](Move move) {
        if (static_cast<unsigned>(slot) < kDepth) moves_[slot][lane] = move;
        ++slot;
      });
      left = slot;
      __syncwarp();
      drain(min(max(left, 0), kDepth), evaluate);
      __syncwarp();
      done += kDepth;
    } while (__any_sync(kAllLanes, left > kDepth));
  }

 private:
  static constexpr int kDepth = perft_tuning::kQueueDepth;

  template <class Evaluate>
  __device__ __forceinline__ void drain(int queued, Evaluate evaluate) {
    const int lane = lane_index();
    const int begin = warp_sum_before(queued);
    const int total = __shfl_sync(kAllLanes, begin + queued, kWarpSize - 1);

    for (int first = 0; first < total; first += kWarpSize) {
      const int item = first + lane;
      const int owner = lane_with(item, begin);
      const int slot = item - __shfl_sync(kAllLanes, begin, owner);
      if (item < total) {
        const ulonglong2 front = boards_[0][owner];
        const ulonglong2 back = boards_[1][owner];
        evaluate(owner, Board{front.x, front.y, back.x, back.y}, moves_[slot][owner]);
      }
    }
  }

  ulonglong2 boards_[2][kWarpSize];
  // The padding puts a lane's successive moves, which are read together, in different banks.
  Move moves_[kDepth][kWarpSize + 2];
};

}  // namespace gridmate::cuda
