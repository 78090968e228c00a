#pragma once

// Plays a written move in each lane of a vector register. It is a shortcut for resolve() and
// play(), for nearly all moves: those that name their piece, and that only one such piece could
// make.

#include "core/labels.hpp"
#include "core/lane_sets.hpp"

namespace gridmate {

template <class Set>
struct LanePlay {
  Planes<Set> board;  ///< as land() leaves it
  Set origin;         ///< empty in the lanes whose move is not of that kind, or is illegal
  Set progress;       ///< not empty after a capture or a pawn's move
};

namespace detail {

template <int Files, int Ranks, class Set>
GM_INLINE Set line_of_sight(Set empty, Set square) {
  return slide_over<Files, Ranks>(empty, square) | slide_over<-Files, -Ranks>(empty, square);
}

/// The pieces of both sides that attack a square, but for pawns.
template <class Set>
GM_INLINE Set pieces_aimed_at(const Planes<Set>& board, Set square) {
  const Set empty = ~board.occupied();
  const Set diagonal = line_of_sight<1, 1>(empty, square) | line_of_sight<-1, 1>(empty, square);
  const Set straight = line_of_sight<0, 1>(empty, square) | line_of_sight<1, 0>(empty, square);
  return (diagonal & board.template sliders<Slide::kDiagonal>()) |
         (straight & board.template sliders<Slide::kStraight>()) |
         (attacks_of_knights(square) & board.knights()) |
         (attacks_of_kings(square) & board.kings());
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

/// `token` has the bits of a MoveToken. `flip` is 56 where Black moves, and else 0.
template <class Set>
GM_INLINE LanePlay<Set> play_tokens(const Planes<Set>& board, Set token, Set flip) {
  const Set one = Set{} + 1;
  const auto all_if_bit = [](Set bits, int which) { return -((bits >> which) & 1); };
  const Set target = one << (((token >> 2) & 63) ^ flip);
  const Set file = (Set{} + kFileA) << ((token >> 8) & 7) | all_if_bit(token, 11);
  const Set rank = (Set{} + kRank1) << (((token >> 9) & 56) ^ flip) | all_if_bit(token, 15);
  const Set piece = (token >> 16) & 7;
  const Set promotion = token >> 24;

  const Set own = board.template pieces<Side::kMover>();
  const Set other_kinds = (board.straight ^ all_if_bit(piece, 0)) |
                          (board.diagonal ^ all_if_bit(piece, 1)) |
                          (board.special ^ board.castling_rooks() ^ all_if_bit(piece, 2));
  const Set origin = own & ~other_kinds & file & rank &
                     (detail::pieces_aimed_at(board, target) |
                      (detail::pawn_origins(board, target) & board.pawns()));

  const Set pawn = target & where_empty(piece ^ static_cast<int>(Piece::kPawn));
  const Set keeps_kind = where_empty(promotion);
  const Set lands_as = promotion | (piece & keeps_kind);
  const Planes<Set> next =
      land(board, {origin, target, target & all_if_bit(lands_as, 0),
                   target & all_if_bit(lands_as, 1), target & all_if_bit(lands_as, 2), pawn,
                   where_empty(piece ^ static_cast<int>(Piece::kKing))});

  const Set king = next.kings() & ~next.mover;
  const Set checks = next.mover & (detail::pieces_aimed_at(next, king) |
                                   (attacks_of_pawns<1>(king) & next.pawns()));
  const Set faults =
      checks | (origin & (origin - 1)) | (target & own) | (where_empty(pawn & kRank8) ^ keeps_kind);
  return {next, origin & where_empty(faults), pawn | (target & board.occupied())};
}

}  // namespace gridmate
