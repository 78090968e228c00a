#pragma once

// From a number back to its move. The tables are made by numbering every step, so each order is
// written once, in move_space.hpp.

#include <vector>

#include "core/keys/move_space.hpp"

namespace gridmate {

/// For each number of a space, its squares as they are written. They are White's, and also Black's
/// where the space does not flip the board. A number that is no step has kNullMove.
inline const std::vector<Move>& steps_of(MoveSpace space) {
  const auto list = [](MoveSpace listed) {
    std::vector<Move> steps(size_of(listed), kNullMove);
    const auto add = [&](Move step) { steps[move_index(listed, Position{}, step)] = step; };
    for (Square from = 0; from < 64; ++from) {
      Bitboard promotions = pawn_attacks<1>(from) | shift<0, 1>(bit(from));
      promotions &= kRank8;
      if (listed == MoveSpace::kSearchless && rank_of(from) == 1)
        promotions = pawn_attacks<-1>(from) | bit(from - 8);
      // The one promotion that shares the number of the plain step is overwritten by that.
      for (const Square to : Squares(promotions)) {
        for (const Piece piece : {Piece::kQueen, Piece::kRook, Piece::kBishop, Piece::kKnight})
          add({from, to, piece});
      }
      for (const Square to : Squares(detail::queen_steps(from) | knight_attacks(from)))
        add({from, to});
    }
    return steps;
  };
  static const std::array<std::vector<Move>, 3> all = {
      list(MoveSpace::kLc0), list(MoveSpace::kSearchless), list(MoveSpace::kAlphaZero)};
  return all.at(static_cast<std::size_t>(space) - 1);
}

struct MoveLookup {
  MoveSpace space;
  const Move* steps;  ///< steps_of() it, where the caller can read them

  /// The legal move with this number of the space, or kNullMove.
  GM_INLINE Move find(const Position& position, int index) const {
    const Move step = steps[index];
    const bool flips = space != MoveSpace::kSearchless;
    const Square from = flips ? position.oriented(step.from()) : step.from();
    MoveToken token;
    token.to = flips ? position.oriented(step.to()) : step.to();
    token.from_file = file_of(from);
    token.from_rank = rank_of(from);
    token.promotion = step.promotion();
    const Bitboard about_to_promote = position.board.pawns() & rank_squares(6);
    if (token.promotion == Piece::kNone && contains(about_to_promote, position.oriented(from)))
      token.promotion = space == MoveSpace::kLc0 ? Piece::kKnight : Piece::kQueen;

    // Castling has two spellings, and only one is the space's.
    const Resolution found = resolve(position, token);
    if (found.fault != MoveFault::kNone || move_index(space, position, found.move) != index)
      return kNullMove;
    return found.move;
  }
};

}  // namespace gridmate
