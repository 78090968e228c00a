#pragma once

#include <cstdint>

#include "core/board.hpp"

namespace gridmate {

GM_INLINE Board waiters_men(const Board& board) {
  return {board.straight & ~board.mover, board.diagonal & ~board.mover,
          board.special & ~board.mover};
}

/// Boards with a child in common have the same waiter's men, unless one was captured. A frontier
/// in the order of this key has them in groups, and groups with the same pawns near each other.
/// Two groups may share a key, which costs time and nothing else.
GM_INLINE std::uint32_t kinship(const Board& board) {
  constexpr int kPawnBits = 9;
  const Board men = waiters_men(board);
  const std::uint64_t all = hash(men);
  const std::uint64_t pawns = men.pawns() * 0x9e3779b97f4a7c15;
  return static_cast<std::uint32_t>(pawns >> (64 - kPawnBits) << (32 - kPawnBits) |
                                    all >> (32 + kPawnBits));
}

}  // namespace gridmate
