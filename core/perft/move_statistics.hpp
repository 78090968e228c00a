#pragma once

#include "core/perft/options.hpp"
#include "core/rules/movegen.hpp"

namespace gridmate {

/// Calls `count(statistic)` for each Statistic that a legal move adds to.
template <class Counter>
GM_INLINE void classify_move(const Board& board, Move move, Counter&& count) {
  const bool castles = is_castling(board, move);
  count(kNodes);
  if (is_capture(board, move)) count(kCaptures);
  if (is_en_passant(board, move)) count(kEnPassant);
  if (castles) count(kCastles);
  if (move.promotion() != Piece::kNone) count(kPromotions);

  const Board next = play_loosely(board, move);
  const Bitboard checking = mirror(checkers(next));
  if (!checking) return;
  const Square moved = castles ? Castling{move.from(), move.to()}.rook_to() : move.to();
  count(kChecks);
  if (several(checking)) {
    count(kDoubleChecks);
  } else if (checking != bit(moved)) {
    count(kDiscoveredChecks);
  }
  if (count_moves(next) == 0) count(kCheckmates);
}

}  // namespace gridmate
