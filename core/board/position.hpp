#pragma once

#include "core/rules/play.hpp"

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
  bool chess960 : 1 = false;  ///< changes how castling is written, not how it is played

  /// The file, from 1, of a pawn that has just passed an enemy pawn which may not take it; else 0.
  /// Only an opening book cares, so positions that differ in nothing else are equal.
  std::uint8_t idle_en_passant : 7 = 0;

  GM_INLINE constexpr bool operator==(const Position& other) const {
    return board == other.board && fullmove_number == other.fullmove_number &&
           halfmove_clock == other.halfmove_clock && turn == other.turn &&
           chess960 == other.chess960;
  }

  /// Turns a square of `board` into the square that a player would name, and back.
  GM_INLINE Square oriented(Square square) const {
    return turn == Color::kWhite ? square : mirror_square(square);
  }

  GM_INLINE Bitboard oriented_set(Bitboard set) const {
    return turn == Color::kWhite ? set : mirror(set);
  }
};

/// As the rule on repetitions has it.
GM_INLINE bool is_same_position(const Position& a, const Position& b) {
  return a.turn == b.turn && a.board == b.board;
}

/// Takes en passant off a board on which every double step is marked, unless it is legal.
GM_INLINE Position without_idle_en_passant(Position position) {
  Board& board = position.board;
  const Bitboard target = board.en_passant();
  if (attacks_of_pawns<-1>(target) & board.pawns() & board.mover) {
    if (en_passant_capturers(board)) return position;
    position.idle_en_passant = 1 + file_of(first_square(target));
  }
  board.mover ^= target;
  return position;
}

/// Undoes that, where an enemy pawn stands ready.
GM_INLINE Position with_idle_en_passant(Position position) {
  if (const int file = position.idle_en_passant)
    position.board.mover |= bit(square_at(file - 1, 5));
  return position;
}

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
  return without_idle_en_passant(
      advance(position, passes ? pass(board) : play_loosely(board, move), progress));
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
