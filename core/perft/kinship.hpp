#pragma once

#include <cstdint>

#include "core/board.hpp"

namespace gridmate {

/// Boards with a child in common have the same waiter's men, unless one was captured. So when a
/// frontier in the order of this key is cut into parts, few children fall in more than one.
GM_INLINE std::uint32_t kinship(const Board& board) {
  const Bitboard pawns = board.pawns() & ~board.mover;
  return (static_cast<std::uint32_t>(pawns >> 24) & ~63U) | board.king<Side::kWaiter>();
}

}  // namespace gridmate
