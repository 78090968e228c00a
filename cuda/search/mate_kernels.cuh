#pragma once

// The steps of the search for mates. A thread takes one board and looks one ply ahead, so a launch
// is as short for a mate in five as for a mate in one.

#include "core/board/position.hpp"
#include "core/mates/mate.hpp"
#include "cuda/perft/frontier.cuh"
#include "cuda/perft/warp_queue.cuh"

namespace gridmate::cuda::mate {

inline constexpr int kBlock = 128;
inline constexpr int kWarps = kBlock / kWarpSize;

/// In Ply::best, while no move is known to succeed.
inline constexpr unsigned kNoSuccess = ~0U;

/// The nodes of one ply, on the device. A side succeeds at a node if it has a move to one at which
/// the other fails.
struct Ply {
  AlignedBoard* boards;
  unsigned* parents;  ///< in the ply before
  unsigned* best;     ///< the lowest precedence() of the moves that are known to succeed
  Move* arrivals;     ///< the move from the parent
  /// A defender's is the reply that it tried first. An attacker's is a reply that saved one of its
  /// children where the first did not, and so is the one that its later children try first.
  Move* hints;
  unsigned capacity;

  __device__ void put(unsigned node, const Board& board, unsigned parent, Move arrival) const {
    boards[node] = {board};
    parents[node] = parent;
    best[node] = kNoSuccess;
    arrivals[node] = arrival;
    hints[node] = kNullMove;
  }
};

/// Some nodes of a ply.
struct NodeQueue {
  const unsigned* nodes;  ///< null for all, in order
  unsigned first;
  unsigned size;

  /// Threads past the end stay to help their warp, and are given the last node.
  __device__ bool has_mine() const { return thread_index() < size; }
  __device__ unsigned mine() const {
    const unsigned place = first + min(thread_index(), size - 1);
    return nodes ? nodes[place] : place;
  }
};

/// Gives each of `lanes` a place at the end of an array. They must all make this call.
__device__ __forceinline__ unsigned take_place(unsigned* size, unsigned lanes) {
  const int leader = __ffs(lanes) - 1;
  unsigned first = 0;
  if (lane_index() == leader) first = atomicAdd(size, __popc(lanes));
  return __shfl_sync(lanes, first, leader) + __popc(lanes & ((1U << lane_index()) - 1));
}

static __global__ void plant_roots(const Position* positions, unsigned count, Ply roots,
                                   ForcedMate* mates) {
  const unsigned node = thread_index();
  if (node >= count) return;
  roots.put(node, positions[node].board, 0, kNullMove);
  mates[node] = {0, Move(0, 0)};
}

/// The roots of the queue that have now succeeded mate in so many `moves`.
static __global__ void note_mates(Ply roots, NodeQueue queue, int moves, ForcedMate* mates) {
  const unsigned best = roots.best[queue.mine()];
  if (!queue.has_mine() || best == kNoSuccess) return;
  mates[queue.mine()] = {moves, Move(best >> 9 & 63, best >> 3 & 63, static_cast<Piece>(best & 7))};
}

/// Makes a child for each move of these `kinds`. `made` also counts those that find no room.
static __global__ void __launch_bounds__(kBlock)
    play_moves(Ply ply, NodeQueue queue, unsigned kinds, bool defending, Ply next, unsigned* made) {
  __shared__ WarpQueue moves[kWarps];
  __shared__ unsigned nodes[kWarps][kWarpSize];
  const int warp = threadIdx.x / kWarpSize;
  const unsigned node = nodes[warp][lane_index()] = queue.mine();
  const Board board = ply.boards[node];
  Move tried = kNullMove;
  if (defending) tried = ply.hints[node];
  moves[warp].share(
      board,
      [&](auto push) {
        if (!queue.has_mine()) return;
        for_each_move_of(kinds, board, [&](Move move) {
          if (move != tried) push(move);
        });
      },
      [&](int owner, const Board& parent, Move move) {
        const unsigned child = take_place(made, __activemask());
        if (child < next.capacity)
          next.put(child, play_loosely(parent, move), nodes[warp][owner], move);
      });
}

/// Makes a child for the likeliest defence of each node. There must be room for all.
static __global__ void __launch_bounds__(kBlock)
    play_first_defences(Ply before, Ply ply, NodeQueue queue, Ply next, unsigned* made) {
  const unsigned node = queue.mine();
  const Board board = ply.boards[node];
  const Move move = likeliest_defence(board, before.hints[ply.parents[node]]);
  const unsigned lanes = __ballot_sync(kAllLanes, queue.has_mine() && move != kNullMove);
  if (!queue.has_mine()) return;
  if (move == kNullMove) {
    if (!checkers(board)) ply.best[node] = precedence(kNullMove);  // stalemate saves the defender
    return;
  }
  ply.hints[node] = move;
  next.put(take_place(made, lanes), play_loosely(board, move), node, move);
}

static __global__ void __launch_bounds__(kBlock) find_mates_in_one(Ply ply, NodeQueue queue) {
  __shared__ WarpQueue moves[kWarps];
  __shared__ unsigned nodes[kWarps][kWarpSize];
  const int warp = threadIdx.x / kWarpSize;
  const Board board = ply.boards[nodes[warp][lane_index()] = queue.mine()];
  moves[warp].share(
      board,
      [&](auto push) {
        if (queue.has_mine()) for_each_move_of(kCheckingMoves, board, push);
      },
      [&](int owner, const Board& parent, Move move) {
        if (is_checkmate(play_loosely(parent, move)))
          atomicMin(&ply.best[nodes[warp][owner]], precedence(move));
      });
}

/// Once the first `count` nodes of `next` are solved, each that has failed is its parent's success.
/// Unless `killers` is null, the move to it becomes the hint of its grandparent there.
static __global__ void back_up(Ply next, unsigned count, Ply ply, Move* killers) {
  const unsigned child = thread_index();
  if (child >= count || next.best[child] != kNoSuccess) return;
  const unsigned node = next.parents[child];
  const Move move = next.arrivals[child];
  atomicMin(&ply.best[node], precedence(move));
  if (killers) killers[ply.parents[node]] = move;  // of several that race, any will do
}

/// Lists the nodes of a queue that have yet to succeed.
static __global__ void keep_open(Ply ply, NodeQueue queue, unsigned* open, unsigned* kept) {
  const unsigned node = queue.mine();
  const bool is_open = queue.has_mine() && ply.best[node] == kNoSuccess;
  const unsigned lanes = __ballot_sync(kAllLanes, is_open);
  if (is_open) open[take_place(kept, lanes)] = node;
}

}  // namespace gridmate::cuda::mate
