#pragma once

#include "core/board/position.hpp"
#include "core/keys/polyglot_numbers.hpp"
#include "core/rules/notation.hpp"

namespace gridmate {

/// In the order pawn, knight, bishop, rook, queen, king, which networks and books have in common.
GM_INLINE constexpr Piece piece_by_value(int order) {
  using enum Piece;
  return order == 0   ? kPawn
         : order == 1 ? kKnight
         : order == 2 ? kBishop
         : order == 3 ? kRook
         : order == 4 ? kQueen
                      : kKing;
}

/// Whether the owner of these men may still castle on that side of the king.
GM_INLINE bool has_castling_right(const Board& board, Bitboard own, bool kingside) {
  const Bitboard queenside = (board.kings() & own) - 1;
  return (board.castling_rooks() & own & (kingside ? ~queenside : queenside)) != 0;
}

inline constexpr int kFirstEnPassantNumber = 772;

/// Of the position's FEN. Samples and splits are drawn from it, so it must never change.
GM_OUTLINED std::uint64_t polyglot_key(const Position& position) {
  constexpr int kFirstRight = 768;
  constexpr int kTurn = 780;
  const bool white_moves = position.turn == Color::kWhite;
  const Board board = white_moves ? position.board : pass(position.board);
  const Bitboard white = board.pieces<Side::kMover>();
  std::uint64_t key = white_moves ? polyglot_number(kTurn) : 0;
  for (int order = 0; order < 6; ++order) {
    for (const Square square : Squares(detail::pieces_of_kind(board, piece_by_value(order))))
      key ^= polyglot_number(128 * order + 64 * contains(white, square) + square);
  }
  for (int right = 0; right < 4; ++right) {
    if (has_castling_right(board, right < 2 ? white : board.pieces<Side::kWaiter>(),
                           right % 2 == 0))
      key ^= polyglot_number(kFirstRight + right);
  }
  if (const Bitboard target = position.board.en_passant())
    key ^= polyglot_number(kFirstEnPassantNumber + file_of(first_square(target)));
  return key;
}

/// The key under which a Polyglot book has the position. It counts en passant wherever a pawn
/// stands ready, whether or not the capture is legal.
GM_INLINE std::uint64_t book_key(const Position& position) {
  const int file = position.idle_en_passant;
  return polyglot_key(position) ^
         (file == 0 ? 0 : polyglot_number(kFirstEnPassantNumber + file - 1));
}

}  // namespace gridmate
