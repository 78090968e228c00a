#pragma once

// What a search for mates keeps on the device.

#include "core/board/position.hpp"
#include "core/mates/findings.hpp"
#include "cuda/arena.cuh"
#include "cuda/perft/frontier.cuh"

namespace gridmate::cuda::mate {

/// In Ply::best, while no move is known to succeed.
inline constexpr unsigned kNoSuccess = ~0U;

constexpr int plies_for(int moves) { return 2 * moves - 1; }
constexpr bool is_defending(int ply) { return ply % 2 == 1; }

/// The nodes of one ply. A side succeeds at a node if it has a move to one at which the other
/// fails.
struct Ply {
  static constexpr std::size_t kNodeBytes = sizeof(Board) + 4 * sizeof(unsigned) + 2 * sizeof(Move);

  AlignedBoard* boards;
  unsigned* parents;  ///< in the ply before
  unsigned* best;     ///< the lowest precedence() of the moves that are known to succeed
  Move* arrivals;     ///< the move from the parent
  /// A defender's is the reply that it tried first. An attacker's is a reply that saved one of its
  /// children where the first did not, and so is the one that its later children try first.
  Move* hints;
  unsigned* queues;  ///< two, of which one is read while the other is filled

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

  __device__ unsigned operator[](unsigned place) const {
    return nodes ? nodes[first + place] : first + place;
  }
};

/// The plies of a search, end to end.
struct Tree {
  Ply all;
  unsigned capacity;  ///< of each ply
  int max_moves;
  unsigned threads;  ///< that the device runs at once

  void take(Arena& arena) {
    const std::size_t nodes = std::size_t{capacity} * plies_for(max_moves);
    arena.take(all.boards, nodes);
    arena.take(all.parents, nodes);
    arena.take(all.best, nodes);
    arena.take(all.arrivals, nodes);
    arena.take(all.hints, nodes);
    arena.take(all.queues, 2 * nodes);
  }

  __device__ Ply operator[](int ply) const {
    const unsigned first = ply * capacity;
    return {all.boards + first,   all.parents + first, all.best + first,
            all.arrivals + first, all.hints + first,   all.queues + 2 * first};
  }

  /// The queue of a ply that is not this one.
  __device__ unsigned* other_queue(int ply, const NodeQueue& queue) const {
    unsigned* const queues = (*this)[ply].queues;
    return queue.nodes == queues ? queues + capacity : queues;
  }
};

}  // namespace gridmate::cuda::mate
