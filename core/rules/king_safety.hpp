#pragma once

#include "core/board/board.hpp"

namespace gridmate {

/// What the safety of a king asks of the other pieces of its side.
struct Constraints {
  Bitboard answers = kAllSquares;  ///< in check, the squares that capture or block the checker
  Bitboard diagonal_pins = 0;      ///< from the king up to and including each pinner
  Bitboard straight_pins = 0;

  GM_INLINE bool in_check() const { return answers != kAllSquares; }
  GM_INLINE Bitboard pins() const { return diagonal_pins | straight_pins; }

  template <Slide S>
  GM_INLINE Bitboard pins_along() const {
    return S == Slide::kDiagonal ? diagonal_pins : straight_pins;
  }
};

namespace detail {

/// Narrows `answers` for each slider that gives check, and returns the lines of those that pin.
template <Slide S>
GM_INLINE Bitboard trace_sliders(const Board& board, Square king, Bitboard enemies,
                                 Bitboard& answers) {
  Bitboard pins = 0;
  for (const Square slider : Squares(slider_rays<S>(king) & board.sliders<S>() & enemies)) {
    const Bitboard gap = between(king, slider);
    const Bitboard blockers = gap & board.occupied();
    if (!blockers) {
      answers &= gap | bit(slider);
    } else if (!several(blockers) && !(blockers & enemies)) {
      pins |= gap | bit(slider);
    }
  }
  return pins;
}

template <Slide S>
GM_INLINE Bitboard attacks_of_sliders(Bitboard sliders, Bitboard occupied) {
  Bitboard attacked = 0;
  for (const Square from : Squares(sliders)) attacked |= slider_attacks<S>(from, occupied);
  return attacked;
}

}  // namespace detail

/// The checks and pins on the mover's king.
GM_INLINE Constraints find_constraints(const Board& board, Square king) {
  const Bitboard enemies = board.pieces<Side::kWaiter>();
  const Bitboard leapers =
      enemies & ((knight_attacks(king) & board.knights()) |
                 (attacks_of_pawns<1>(board.kings() & board.mover) & board.pawns()));
  // No square answers two checks, so their answers have an empty intersection.
  Bitboard answers = !leapers ? kAllSquares : several(leapers) ? 0 : leapers;
  const Bitboard diagonal = detail::trace_sliders<Slide::kDiagonal>(board, king, enemies, answers);
  const Bitboard straight = detail::trace_sliders<Slide::kStraight>(board, king, enemies, answers);
  return {answers, diagonal, straight};
}

/// The squares that the mover's king must avoid. The answer holds for its neighbours, and for the
/// whole board if `everywhere` is set.
GM_INLINE Bitboard king_danger(const Board& board, Square king, bool everywhere) {
  const Bitboard enemies = board.pieces<Side::kWaiter>();
  const Bitboard occupied =
      board.occupied() & ~(board.kings() & board.mover);  // it casts no shadow
  const Bitboard far = everywhere ? kAllSquares : 0;
  const Bitboard diagonal =
      board.sliders<Slide::kDiagonal>() & (rays_to_neighbours<Slide::kDiagonal>(king) | far);
  const Bitboard straight =
      board.sliders<Slide::kStraight>() & (rays_to_neighbours<Slide::kStraight>(king) | far);
  return attacks_of_pawns<-1>(board.pawns() & enemies) |
         attacks_of_knights(board.knights() & enemies) | king_attacks(board.king<Side::kWaiter>()) |
         detail::attacks_of_sliders<Slide::kDiagonal>(diagonal & enemies, occupied) |
         detail::attacks_of_sliders<Slide::kStraight>(straight & enemies, occupied);
}

}  // namespace gridmate
