#pragma once

#include "core/castling.hpp"
#include "core/move.hpp"

namespace gridmate {

/// The mover's pawns that may legally capture en passant.
GM_INLINE Bitboard en_passant_capturers(const Board& board) {
  const Bitboard target = board.en_passant();
  const Bitboard victim = shift<0, -1>(target);
  Bitboard legal = 0;
  for (const Square from : Squares(attacks_of_pawns<-1>(target) & board.pawns() & board.mover)) {
    // Two pawns leave one rank at once, which no pin describes: look at the board after the move.
    const Bitboard occupied = board.occupied() ^ bit(from) ^ victim ^ target;
    const Square king = board.king<Side::kMover>();
    if (!(attackers<Side::kWaiter>(board, king, occupied) & ~victim)) legal |= bit(from);
  }
  return legal;
}

/// Positions repeat only with the same legal en passant capture, so no other may stay marked.
GM_INLINE Board without_idle_en_passant(Board board) {
  if (board.en_passant() && !en_passant_capturers(board)) board.mover &= board.occupied();
  return board;
}

template <class Set>
GM_INLINE Set bit_at(Set plane, Set square) {
  return (plane >> square) & 1;
}

/// Plays any move but castling, without a branch, on one board or on a vector of them. `move` holds
/// the bits of a Move. The opponent is the mover of the result, which has yet to be mirrored.
template <class Set>
GM_INLINE Planes<Set> move_piece(const Planes<Set>& board, Set move) {
  const Set from = move & 63;
  const Set to = (move >> 6) & 63;
  const Set promotion = move >> 12;
  const Set one = Set{} + 1;
  const Set origin = one << from;
  const Set target = one << to;

  const Set pawn = bit_at(board.pawns(), from) << to;
  const Set behind_pawn = shift<0, -1>(pawn);
  const Set en_passant_victim = shift<0, -1>(pawn & board.mover);  // the mark is the mover's
  const Set kept = ~(origin | target | en_passant_victim);
  const Set lost_rights =
      board.castling_rooks() & (origin | (-bit_at(board.kings(), from) & kRank1));
  const Set promoting = origin & board.pawns() & rank_squares(6);
  const Set special = board.special ^ lost_rights ^ promoting;

  Planes<Set> next;
  next.straight = (board.straight & kept) | (bit_at(board.straight, from) | (promotion & 1)) << to;
  next.diagonal = (board.diagonal & kept) | (bit_at(board.diagonal, from) | ((promotion >> 1) & 1))
                                                << to;
  next.special = (special & kept) | (bit_at(special, from) | promotion >> 2) << to;
  next.mover =
      (board.template pieces<Side::kWaiter>() & kept) | (behind_pawn & shift<0, 1>(origin));
  return next;
}

/// Does the part of castling that move_piece() cannot: places the king and the rook. Returns what
/// is left, a king move that goes nowhere and only gives up the rights.
GM_INLINE Move begin_castling(Board& board, Move move) {
  const Castling castling{move.from(), move.to()};
  board.clear(bit(move.from()) | bit(move.to()));
  board.put(Piece::kKing, castling.king_to());
  board.put(Piece::kRook, castling.rook_to());
  board.mover |= bit(castling.king_to()) | bit(castling.rook_to());
  return {castling.king_to(), castling.king_to()};
}

/// Like play(), but marks en passant after every double step. That is enough to generate moves,
/// and not enough to compare boards.
GM_INLINE Board play_loosely(Board board, Move move) {
  if (is_castling(board, move)) move = begin_castling(board, move);
  const Board next = move_piece(board, Bitboard{move.bits()});
  return {mirror(next.straight), mirror(next.diagonal), mirror(next.special), mirror(next.mover)};
}

/// The board after a legal move, seen from the side that moves next.
GM_INLINE Board play(const Board& board, Move move) {
  return without_idle_en_passant(play_loosely(board, move));
}

}  // namespace gridmate
