#pragma once

// Plays a written move in each lane of a vector register. It is a shortcut for resolve() and
// play(), for nearly all moves: those that name their piece, and that only one such piece could
// make.

#include "core/rules/labels.hpp"
#include "host/cpu/lanes/lane_sets.hpp"

namespace gridmate {

template <class Set>
struct LanePlay {
  Planes<Set> board;  ///< as land() leaves it
  Set origin;         ///< empty in the lanes whose move is not of that kind, or is illegal
  Set progress;       ///< not empty after a capture or a pawn's move
};

namespace detail {

template <class Set>
GM_INLINE Set lowest(Set set) {
  return set & -set;
}

/// The nearest occupied squares in each direction.
template <class Set>
struct Nearest {
  Set diagonal;
  Set straight;
};

/// Those on the ranks above a square that is not among the `others`.
template <class Set>
GM_INLINE Nearest<Set> nearest_above(Set others, Set square) {
  constexpr Bitboard kRising = 0x8040201008040201;
  constexpr Bitboard kFalling = 0x0102040810204080;
  const Set file = square & 7;
  const auto along = [&](Set ray_from_first_rank) {
    return lowest(others & ray_from_first_rank << (square & 56));
  };
  return {along((Set{} + kRising) >> (file << 3)) | along((Set{} + kFalling) >> (file << 3 ^ 56)),
          along((Set{} + kFileA) << file)};
}

/// The pieces of both sides that attack a square, but for pawns. `target` is its bit.
template <class Isa, class Set>
GM_INLINE Set pieces_aimed_at(const Planes<Set>& board, Set square, Set target) {
  const Set others = board.occupied() & ~target;
  const Nearest<Set> above = nearest_above(others, square);
  const Nearest<Set> below = nearest_above(Isa::mirror(others), square ^ 56);
  const Set beside = lowest(others & -target & (Set{} + kRank1) << (square & 56)) |
                     slide_over<-1, 0>(~others, target);
  return ((above.diagonal | Isa::mirror(below.diagonal)) &
          board.template sliders<Slide::kDiagonal>()) |
         ((above.straight | Isa::mirror(below.straight) | beside) &
          board.template sliders<Slide::kStraight>()) |
         (attacks_of_knights(target) & board.knights()) |
         (attacks_of_kings(target) & board.kings());
}

/// Where a mover's pawn would stand to reach `target`.
template <class Set>
GM_INLINE Set pawn_origins(const Planes<Set>& board, Set target) {
  const Set occupied = board.occupied();
  const Set taken = target & (occupied | board.mover);
  const Set behind = shift<0, -1>(target ^ taken);
  return attacks_of_pawns<-1>(taken) | behind | shift<0, -1>(behind & ~occupied & rank_squares(2));
}

}  // namespace detail

/// `token` has the bits of a MoveToken. `flip` is 56 where Black moves, and else 0. `Isa` is as in
/// lane_count.hpp, with square_of(set) for a set of one square.
template <class Isa, class Set = typename Isa::Set>
GM_INLINE LanePlay<Set> play_tokens(const Planes<Set>& board, Set token, Set flip) {
  const Set one = Set{} + 1;
  const auto all_if_bit = [](Set bits, int which) { return -((bits >> which) & 1); };
  const Set to = ((token >> 2) & 63) ^ flip;
  const Set target = one << to;
  const Set file = (Set{} + kFileA) << ((token >> 8) & 7) | all_if_bit(token, 11);
  const Set rank = (Set{} + kRank1) << (((token >> 9) & 56) ^ flip) | all_if_bit(token, 15);
  const Set piece = (token >> 16) & 7;
  const Set promotion = token >> 24;

  const Set own = board.template pieces<Side::kMover>();
  const Set other_kinds = (board.straight ^ all_if_bit(piece, 0)) |
                          (board.diagonal ^ all_if_bit(piece, 1)) |
                          (board.special ^ board.castling_rooks() ^ all_if_bit(piece, 2));
  const Set origin = own & ~other_kinds & file & rank &
                     (detail::pieces_aimed_at<Isa>(board, to, target) |
                      (detail::pawn_origins(board, target) & board.pawns()));

  const Set pawn = target & where_empty(piece ^ static_cast<int>(Piece::kPawn));
  const Set keeps_kind = where_empty(promotion);
  const Set lands_as = promotion | (piece & keeps_kind);
  const Planes<Set> next =
      land(board, {origin, target, target & all_if_bit(lands_as, 0),
                   target & all_if_bit(lands_as, 1), target & all_if_bit(lands_as, 2), pawn,
                   where_empty(piece ^ static_cast<int>(Piece::kKing))});

  const Set king = next.kings() & ~next.mover;
  const Set checks =
      next.mover & (detail::pieces_aimed_at<Isa>(next, Isa::square_of(king) & 63, king) |
                    (attacks_of_pawns<1>(king) & next.pawns()));
  const Set faults =
      checks | (origin & (origin - 1)) | (target & own) | (where_empty(pawn & kRank8) ^ keeps_kind);
  return {next, origin & where_empty(faults), pawn | (target & board.occupied())};
}

}  // namespace gridmate
