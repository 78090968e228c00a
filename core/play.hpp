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

/// Like play(), but marks en passant after every double step. That is enough to generate moves,
/// and not enough to compare boards.
GM_INLINE Board play_loosely(Board board, Move move) {
  const Bitboard from = bit(move.from());
  const Bitboard to = bit(move.to());
  Piece piece = board.piece_on(move.from());
  Square destination = move.to();
  Bitboard emptied = from | to;
  Bitboard skipped = 0;

  if (piece == Piece::kPawn) {
    emptied |= shift<0, -1>(to & board.mover);  // the mark of en passant is the mover's
    if (move.to() - move.from() == 16) skipped = shift<0, 1>(from);
    if (move.promotion() != Piece::kNone) piece = move.promotion();
  } else if (piece == Piece::kCastlingRook) {
    piece = Piece::kRook;
  } else if (piece == Piece::kKing) {
    const Bitboard rooks = board.castling_rooks() & kRank1;
    board.special ^= rooks;
    if (rooks & to) {
      const Castling castling{move.from(), move.to()};
      board.clear(emptied);
      board.put(Piece::kRook, castling.rook_to());
      board.mover |= bit(castling.rook_to());
      destination = castling.king_to();
      emptied = 0;
    }
  }

  board.clear(emptied);
  board.put(piece, destination);
  board.mover |= bit(destination);
  Board next = pass(board);
  next.mover |= mirror(skipped);
  return next;
}

/// The board after a legal move, seen from the side that moves next.
GM_INLINE Board play(const Board& board, Move move) {
  return without_idle_en_passant(play_loosely(board, move));
}

}  // namespace gridmate
