#pragma once

#include "core/board/move.hpp"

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

/// A piece in the middle of its move. `straight` to `pawn` are each its target, or empty.
template <class Set>
struct MovingPiece {
  Set origin;
  Set target;
  Set straight;  ///< the planes in which it lands
  Set diagonal;
  Set special;
  Set pawn;
  Set king;  ///< all squares if it is the king, else none
};

/// Completes any move but castling, without a branch, on one board or on a vector of them. The
/// opponent is the mover of the result, which has yet to be mirrored.
template <class Set>
GM_INLINE Planes<Set> land(const Planes<Set>& board, const MovingPiece<Set>& flight) {
  const Set en_passant_victim = shift<0, -1>(flight.pawn & board.mover);  // the mark is the mover's
  const Set skipped = shift<0, -1>(flight.pawn) & shift<0, 1>(flight.origin);
  const Set kept = ~(flight.origin | flight.target | en_passant_victim);
  const Set lost_rights = board.castling_rooks() & flight.king & kRank1;
  return {(board.straight & kept) | flight.straight, (board.diagonal & kept) | flight.diagonal,
          ((board.special ^ lost_rights) & kept) | flight.special,
          (board.template pieces<Side::kWaiter>() & kept) | skipped};
}

/// land() for the piece that stands on a move's origin. `move` holds the bits of a Move.
template <class Set>
GM_INLINE Planes<Set> move_piece(const Planes<Set>& board, Set move) {
  const Set from = move & 63;
  const Set to = (move >> 6) & 63;
  const Set promotion = move >> 12;
  const Set one = Set{} + 1;
  // A rook that moves cannot castle, and a pawn that leaves the seventh rank is a pawn no more.
  const Set special = board.special ^ board.castling_rooks() ^ (board.pawns() & rank_squares(6));
  // nvcc before 12.4 garbles these designators unless the type is named.
  return land(board, MovingPiece<Set>{
                         .origin = one << from,
                         .target = one << to,
                         .straight = (bit_at(board.straight, from) | (promotion & 1)) << to,
                         .diagonal = (bit_at(board.diagonal, from) | ((promotion >> 1) & 1)) << to,
                         .special = (bit_at(special, from) | promotion >> 2) << to,
                         .pawn = bit_at(board.pawns(), from) << to,
                         .king = -bit_at(board.kings(), from)});
}

GM_INLINE Board mirror_planes(const Board& board) {
  return {mirror(board.straight), mirror(board.diagonal), mirror(board.special),
          mirror(board.mover)};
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
  return mirror_planes(move_piece(board, Bitboard{move.bits()}));
}

/// The board after a legal move, seen from the side that moves next.
GM_INLINE Board play(const Board& board, Move move) {
  return without_idle_en_passant(play_loosely(board, move));
}

}  // namespace gridmate
