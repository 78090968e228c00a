#pragma once

#include "core/mate.hpp"
#include "core/position.hpp"
#include "core/winnability/screen.hpp"
#include "cuda/runtime.cuh"

namespace gridmate::cuda {

/// A position's moves are tried side by side by this many threads.
inline constexpr int kThreadsPerMate = 2 * kWarpSize;

/// A ForcedMate in one word, such that the better of two is the smaller.
using PackedMate = unsigned;
inline constexpr PackedMate kNoMate = ~0U;

GM_INLINE PackedMate pack(int moves, Move move) { return moves << 16 | precedence(move); }

inline ForcedMate unpack(PackedMate mate) {
  if (mate == kNoMate) return {};
  return {static_cast<int>(mate >> 16),
          Move(mate >> 9 & 63, mate >> 3 & 63, static_cast<Piece>(mate & 7))};
}

static __global__ void screen_positions(const Position* positions, unsigned count,
                                        Screening* screenings) {
  const unsigned index = thread_index();
  if (index < count) screenings[index] = winnability::screen(positions[index].board);
}

/// Looks for mates in `moves` where earlier launches have found no shorter one.
static __global__ void try_first_moves(const Position* positions, int moves, PackedMate* best) {
  const unsigned index = blockIdx.x;
  if (best[index] < pack(moves, kNullMove)) return;
  const Board board = positions[index].board;
  for (int number = threadIdx.x;; number += kThreadsPerMate) {
    Move mine = kNullMove;
    int seen = 0;
    for_each_move(board, [&](Move move) { mine = seen++ == number ? move : mine; });
    if (mine == kNullMove) return;
    if (is_doomed(play_loosely(board, mine), moves - 1)) atomicMin(&best[index], pack(moves, mine));
  }
}

}  // namespace gridmate::cuda
