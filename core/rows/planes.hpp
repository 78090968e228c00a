#pragma once

// Leela Chess Zero's classical input, as a set of squares for each plane.

#include "core/keys/polyglot.hpp"
#include "core/rules/replay.hpp"

namespace gridmate {

inline constexpr int kLc0Planes = 112;

/// Its word is a number, which every square has.
inline constexpr int kLc0ClockPlane = 109;

/// `now` is a position in an array that holds the `history` before it.
GM_OUTLINED Bitboard lc0_plane(const Position* now, int history, int plane) {
  constexpr int kPlanesOfAPosition = 13;
  constexpr int kFirstRight = 8 * kPlanesOfAPosition;
  const auto all_if = [](bool holds) { return holds ? kAllSquares : 0; };
  if (plane == kLc0ClockPlane) return now->halfmove_clock;
  if (plane > kLc0ClockPlane) return all_if(plane == kLc0Planes - 1);
  if (plane == kLc0ClockPlane - 1) return all_if(now->turn == Color::kBlack);
  if (plane >= kFirstRight) {
    const Board& board = now->board;
    const Bitboard own =
        plane < kFirstRight + 2 ? board.pieces<Side::kMover>() : board.pieces<Side::kWaiter>();
    return all_if(has_castling_right(board, own, plane % 2 != 0));
  }
  const int ago = plane / kPlanesOfAPosition;
  const int which = plane % kPlanesOfAPosition;
  if (ago > history) return 0;
  if (which == 12) return all_if(occurrences(now - history, history - ago) > 1);
  const Board& board = now[-ago].board;
  const bool of_mover = (which < 6) == (ago % 2 == 0);
  const Bitboard set = detail::pieces_of_kind(board, piece_by_value(which % 6)) &
                       (of_mover ? board.mover : ~board.mover);
  return ago % 2 == 0 ? set : mirror(set);
}

}  // namespace gridmate
