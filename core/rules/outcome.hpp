#pragma once

#include "core/rules/labels.hpp"
#include "core/rules/movegen.hpp"

namespace gridmate {

inline constexpr int kFiftyMoves = 100;  ///< in plies, as the halfmove clock counts
inline constexpr int kSeventyFiveMoves = 150;

/// Bare kings, one minor piece, or only bishops of one square colour: no placement is a mate.
GM_INLINE bool has_insufficient_material(const Board& board) {
  const Bitboard army = board.occupied() & ~board.kings();
  if (army & (board.straight | ~board.diagonal)) return false;  // a pawn, a rook or a queen
  return !several(army) ||
         (!board.knights() && (!(army & kDarkSquares) || !(army & ~kDarkSquares)));
}

/// The draws that hold whether or not a move exists. `occurrences` counts this one too.
GM_INLINE Outcome automatic_draw(const Position& position, int occurrences) {
  if (has_insufficient_material(position.board)) return Outcome::kInsufficientMaterial;
  if (position.halfmove_clock >= kSeventyFiveMoves) return Outcome::kSeventyFiveMoves;
  return occurrences >= 5 ? Outcome::kFivefoldRepetition : Outcome::kOngoing;
}

/// What the rules make of an outcome, in a position where it is `turn`'s move.
GM_INLINE Result result_of(Outcome outcome, Color turn) {
  if (outcome == Outcome::kOngoing) return Result::kUndecided;
  if (outcome != Outcome::kCheckmate) return Result::kDraw;
  return turn == Color::kWhite ? Result::kBlackWins : Result::kWhiteWins;
}

/// The labels of a position whose moves have been counted.
GM_INLINE Labels label(const Position& position, int occurrences, int moves, bool in_check) {
  const Outcome without_moves = in_check ? Outcome::kCheckmate : Outcome::kStalemate;
  const Outcome outcome = moves == 0 ? without_moves : automatic_draw(position, occurrences);
  return {.legal_moves = static_cast<std::uint16_t>(moves),
          .outcome = outcome,
          .result = result_of(outcome, position.turn),
          .in_check = in_check,
          .threefold = occurrences >= 3,
          .fifty_moves = position.halfmove_clock >= kFiftyMoves && moves > 0};
}

GM_INLINE Labels label(const Position& position, int occurrences = 1) {
  return label(position, occurrences, count_moves(position.board), checkers(position.board) != 0);
}

}  // namespace gridmate
