#pragma once

#include "core/play.hpp"

namespace gridmate {

enum class Color : std::uint8_t { kWhite, kBlack };

GM_INLINE constexpr Color opposite(Color color) {
  return static_cast<Color>(static_cast<int>(color) ^ 1);
}

/// A valid position, with all that a FEN says: one king a side, no pawn on a back rank, the waiter
/// not in check, castling rooks on their king's back rank, and en passant marked only if legal.
struct Position {
  Board board;
  std::uint32_t fullmove_number = 1;
  std::uint16_t halfmove_clock = 0;
  Color turn = Color::kWhite;
  bool chess960 = false;  ///< changes how castling is written, not how it is played

  bool operator==(const Position&) const = default;

  /// Turns a square of `board` into the square that a player would name, and back.
  GM_INLINE Square oriented(Square square) const {
    return turn == Color::kWhite ? square : mirror_square(square);
  }

  GM_INLINE Bitboard oriented_set(Bitboard set) const {
    return turn == Color::kWhite ? set : mirror(set);
  }
};

/// The position in which it is the opponent's turn on `next`. `progress` is a pawn move or capture.
GM_INLINE Position advance(const Position& position, const Board& next, bool progress) {
  return {next, position.fullmove_number + static_cast<unsigned>(position.turn),
          static_cast<std::uint16_t>((position.halfmove_clock + 1) * !progress),
          opposite(position.turn), position.chess960};
}

/// The position after a legal move, or after kNullMove when not in check.
GM_INLINE Position play(const Position& position, Move move) {
  const Board& board = position.board;
  const bool passes = move == kNullMove;
  const bool progress =
      !passes && (contains(board.pawns(), move.from()) || is_capture(board, move));
  return advance(position, passes ? pass(board) : play(board, move), progress);
}

GM_INLINE constexpr Position start_position(bool chess960) {
  return {.board = {.straight = 0x9900000000000099,
                    .diagonal = 0x7e0000000000007e,
                    .special = 0xd3ff00000000ffd3,
                    .mover = 0xffff},
          .chess960 = chess960};
}

inline constexpr Position kStartPosition = start_position(false);

}  // namespace gridmate
