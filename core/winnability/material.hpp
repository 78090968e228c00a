#pragma once

#include "core/board.hpp"

namespace gridmate {

/// Whether side `S` can never give mate, wherever the men stand. A mate that is already on the
/// board is the caller's to notice.
///
/// A lone knight needs an enemy beside the king to block a flight, and a queen there could always
/// take it. Bishops of one colour never check twice at once, and of the two squares that touch both
/// the king and the line of the check, their own king covers one at most: a rook or a queen on the
/// other would interpose or capture.
template <Side S>
GM_INLINE bool lacks_mating_material(const Board& board) {
  const Bitboard army = board.pieces<S>() & ~board.kings();
  if (!army) return true;
  if (army & ~(board.knights() | board.bishops())) return false;
  if (army & board.knights()) {
    return !several(army) && !(board.pieces<kOpponent<S>>() & ~board.kings() & ~board.queens());
  }
  const bool both_colours = (board.bishops() & kDarkSquares) && (board.bishops() & ~kDarkSquares);
  return !both_colours && !board.pawns() && !board.knights();
}

}  // namespace gridmate
