#pragma once

// The numbers that neural networks give to moves. docs/training.md describes each order.

#include <array>
#include <string_view>

#include "core/board/attacks.hpp"
#include "core/board/position.hpp"
#include "core/rules/notation.hpp"

namespace gridmate {

enum class MoveSpace : std::uint8_t { kNone, kLc0, kSearchless, kAlphaZero };

/// In the order of MoveSpace.
inline constexpr std::array<std::string_view, 4> kMoveSpaceNames = {"", "lc0", "searchless",
                                                                    "alphazero"};

/// How many numbers it has.
GM_INLINE constexpr int size_of(MoveSpace space) {
  return space == MoveSpace::kLc0 ? 1858 : space == MoveSpace::kSearchless ? 1968 : 4672;
}

namespace detail {

inline constexpr int kQueenAndKnightSteps = 1792;

/// How many queen's and knight's steps start on the squares before this one.
GM_OUTLINED int steps_before(Square from) {
  static constexpr auto kSums = [] {
    std::array<std::int16_t, 64> sums{};
    for (Square a = 0; a < 63; ++a) {
      sums[a + 1] = sums[a];
      for (Square b = 0; b < 64; ++b) {
        const int x = file_of(a) - file_of(b);
        const int y = rank_of(a) - rank_of(b);
        if (a != b && (x * y == 0 || x * x == y * y || x * x + y * y == 5)) ++sums[a + 1];
      }
    }
    return sums;
  }();
  return kSums[from];
}

GM_INLINE Bitboard queen_steps(Square from) {
  return slider_rays<Slide::kStraight>(from) | slider_rays<Slide::kDiagonal>(from);
}

/// Queen, rook, bishop and knight are 0 to 3.
GM_INLINE int promotion_order(Piece piece) {
  return piece == Piece::kQueen ? 0 : piece == Piece::kRook ? 1 : piece == Piece::kBishop ? 2 : 3;
}

GM_INLINE int lc0_index(Square from, Square to, Piece promotion) {
  if (promotion != Piece::kNone && promotion != Piece::kKnight)
    return kQueenAndKnightSteps + 3 * (2 * file_of(from) + file_of(to)) +
           promotion_order(promotion);
  return steps_before(from) + popcount((queen_steps(from) | knight_attacks(from)) & (bit(to) - 1));
}

GM_INLINE int searchless_index(Square from, Square to, Piece promotion) {
  if (promotion != Piece::kNone) {
    const int file = file_of(from);
    const int aside = file_of(to) - file;
    const int step = file == 0 ? aside : 3 * file - 1 + (aside == 0 ? 0 : aside < 0 ? 1 : 2);
    return kQueenAndKnightSteps + (rank_of(to) == 7 ? 88 : 0) + 4 * step +
           promotion_order(promotion);
  }
  const Bitboard queen = queen_steps(from);
  return steps_before(from) +
         (contains(queen, to) ? popcount(queen & (bit(to) - 1))
                              : popcount(queen) + popcount(knight_attacks(from) & (bit(to) - 1)));
}

/// Of a step by so many files and ranks.
GM_INLINE int alphazero_plane(int x, int y, Piece promotion) {
  const auto along = [](int line, int distance) {
    return 15 + 14 * line + distance + (distance < 0);
  };
  if (promotion != Piece::kNone && promotion != Piece::kQueen)
    return 3 * (promotion_order(promotion) - 1) + (x + 3) % 3;
  if (x == 0) return along(0, y);
  if (y == 0) return along(1, x);
  if (x == y) return along(2, x);
  if (x == -y) return along(3, x);
  return 65 + 2 * (x < 0 ? x + 2 : 4 - x) + (y > 0);  // a knight's, by files -2, -1, 2 and 1
}

GM_INLINE int alphazero_index(Square from, Square to, Piece promotion) {
  return 73 * (8 * file_of(from) + rank_of(from)) +
         alphazero_plane(file_of(to) - file_of(from), rank_of(to) - rank_of(from), promotion);
}

}  // namespace detail

/// Of a legal move. In Chess960, castling is king takes rook in every space.
GM_OUTLINED int move_index(MoveSpace space, const Position& position, Move move) {
  if (space == MoveSpace::kLc0) return detail::lc0_index(move.from(), move.to(), move.promotion());
  const Square to = written_target(position, move);
  if (space == MoveSpace::kAlphaZero)
    return detail::alphazero_index(move.from(), to, move.promotion());
  return detail::searchless_index(position.oriented(move.from()), position.oriented(to),
                                  move.promotion());
}

}  // namespace gridmate
