#pragma once

// The steps of the search for mates. In each, a board is looked at only one ply ahead, so a launch
// is as short for a mate in five as for a mate in one.

#include "core/mates/mate.hpp"
#include "cuda/perft/warp_queue.cuh"
#include "cuda/search/mate_plan.cuh"

namespace gridmate::cuda::mate {

inline constexpr int kBlock = 128;
inline constexpr int kBlocksPerSm = 4;

/// Some boards take far longer than others, so the device gets blocks to spare, and evens them out.
inline constexpr int kBlocksPerPlace = 3;

/// Gives each of `lanes` a place at the end of an array. They must all make this call.
__device__ __forceinline__ unsigned take_place(unsigned* size, unsigned lanes) {
  const int leader = __ffs(lanes) - 1;
  unsigned first = 0;
  if (lane_index() == leader) first = atomicAdd(size, __popc(lanes));
  return __shfl_sync(lanes, first, leader) + __popc(lanes & ((1U << lane_index()) - 1));
}

/// What a warp has in shared memory.
struct WarpSpace {
  WarpQueue moves;
  unsigned nodes[kWarpSize];
};

/// A lane's part in one turn of its warp. A lane without a node stays to help, and is given one of
/// the others'.
struct Turn {
  const Tree& tree;
  const Step& step;
  WarpSpace& warp;
  unsigned* counted;
  unsigned node;
  bool has_node;

  __device__ __forceinline__ void find_mates_in_one() const {
    const Ply ply = tree[step.ply];
    const Board board = ply.boards[warp.nodes[lane_index()] = node];
    warp.moves.share(
        board,
        [&](auto push) {
          if (has_node) for_each_move_of(kCheckingMoves, board, push);
        },
        [&](int owner, const Board& parent, Move move) {
          if (is_checkmate(play_loosely(parent, move)))
            atomicMin(&ply.best[warp.nodes[owner]], precedence(move));
        });
  }

  /// Makes a child for the likeliest defence. The next ply has room for all.
  __device__ __forceinline__ void play_first_defence() const {
    const Ply ply = tree[step.ply];
    const Board board = ply.boards[node];
    const Move move = likeliest_defence(board, tree[step.ply - 1].hints[ply.parents[node]]);
    const unsigned lanes = __ballot_sync(kAllLanes, has_node && move != kNullMove);
    if (!has_node) return;
    if (move == kNullMove) {
      if (!checkers(board)) ply.best[node] = precedence(kNullMove);  // stalemate saves the defender
      return;
    }
    ply.hints[node] = move;
    tree[step.ply + 1].put(take_place(counted, lanes), play_loosely(board, move), node, move);
  }

  /// Makes a child for each move of the wave. Those that find no room are counted too.
  __device__ __forceinline__ void play_moves() const {
    const Ply ply = tree[step.ply];
    const Board board = ply.boards[warp.nodes[lane_index()] = node];
    Move tried = kNullMove;
    if (is_defending(step.ply)) tried = ply.hints[node];
    warp.moves.share(
        board,
        [&](auto push) {
          if (!has_node) return;
          for_each_move_of(step.kinds, board, [&](Move move) {
            if (move != tried) push(move);
          });
        },
        [&](int owner, const Board& parent, Move move) {
          const unsigned child = take_place(counted, __activemask());
          if (child < tree.capacity)
            tree[step.ply + 1].put(child, play_loosely(parent, move), warp.nodes[owner], move);
        });
  }

  /// A solved node that has failed is its parent's success. A defence that succeeds where the first
  /// did not becomes the hint of the attacker before it.
  __device__ __forceinline__ void back_up() const {
    const Ply ply = tree[step.ply];
    if (!has_node || ply.best[node] != kNoSuccess) return;
    const Ply before = tree[step.ply - 1];
    const unsigned parent = ply.parents[node];
    const Move move = ply.arrivals[node];
    atomicMin(&before.best[parent], precedence(move));
    if (is_defending(step.ply - 1) && step.kinds != 0)
      tree[step.ply - 2].hints[before.parents[parent]] = move;  // of several that race, any will do
  }

  /// Queues a node that has yet to succeed. A root that has now done so mates in so many `moves`.
  __device__ __forceinline__ void keep_open(int moves, ForcedMate* mates) const {
    const unsigned best = tree[step.ply].best[node];
    const unsigned lanes = __ballot_sync(kAllLanes, has_node && best == kNoSuccess);
    if (!has_node) return;
    if (best == kNoSuccess) {
      tree.other_queue(step.ply, step.queue)[take_place(counted, lanes)] = node;
    } else if (step.ply == 0) {
      mates[node] = {moves, Move(best >> 9 & 63, best >> 3 & 63, static_cast<Piece>(best & 7))};
    }
  }
};

static __global__ void plant_roots(const Position* positions, unsigned count, Tree tree, Plan* plan,
                                   ForcedMate* mates) {
  const unsigned node = thread_index();
  if (node >= count) return;
  tree[0].put(node, positions[node].board, 0, kNullMove);
  mates[node] = {0, Move(0, 0)};
  if (node == 0) plan->start(count);
}

/// Does what the plan says, whatever the size of the grid. The last block to end plans the next.
static __global__ void __launch_bounds__(kBlock, kBlocksPerSm)
    take_step(Tree tree, Plan* plan, ForcedMate* mates) {
  __shared__ WarpSpace spaces[kBlock / kWarpSize];
  const Step step = plan->step;
  if (step.action == Action::kRest) return;

  // Where a warp shares out its boards' moves, a short queue is quicker if spread over all warps.
  const unsigned size = step.queue.size;
  const unsigned warps = tree.threads / kWarpSize;
  const bool shares = step.action == Action::kFindMatesInOne || step.action == Action::kPlayMoves;
  const unsigned width = shares ? min((size + warps - 1) / warps, kWarpSize) : kWarpSize;
  for (unsigned first = thread_index() / kWarpSize * width; first < size;
       first += thread_count() / kWarpSize * width) {
    const bool has_node = lane_index() < min(width, size - first);
    const Turn turn{tree,
                    step,
                    spaces[threadIdx.x / kWarpSize],
                    &plan->counted,
                    step.queue[has_node ? first + lane_index() : first],
                    has_node};
    switch (step.action) {
      case Action::kFindMatesInOne: turn.find_mates_in_one(); break;
      case Action::kPlayFirstDefences: turn.play_first_defence(); break;
      case Action::kPlayMoves: turn.play_moves(); break;
      case Action::kBackUp: turn.back_up(); break;
      default: turn.keep_open(plan->moves, mates);
    }
  }

  __syncthreads();
  if (threadIdx.x != 0) return;
  __threadfence();
  if (atomicInc(&plan->blocks_done, gridDim.x - 1) != gridDim.x - 1) return;
  __threadfence();
  plan->advance(tree, atomicExch(&plan->counted, 0));
}

}  // namespace gridmate::cuda::mate
