#pragma once

// The first look at winnability, which every position gets: material, and one ply of lookahead.

#include "core/findings.hpp"
#include "core/move_window.hpp"
#include "core/winnability/material.hpp"

namespace gridmate::winnability {

/// The pawns of side `S` that stand head to head with an enemy pawn.
template <Side S>
GM_INLINE Bitboard rammed_pawns(const Board& board) {
  return board.pawns() & board.pieces<S>() &
         shift<0, -kUp<S>>(board.pawns() & board.pieces<kOpponent<S>>());
}

/// A cheap guess at whether a static proof against side `S` is near: all but one of its pawns have
/// an enemy pawn ahead, and either the wall is long or only kings and bishops could breach it.
template <Side S>
GM_INLINE bool looks_locked(const Board& board) {
  Bitboard opposed = shift<0, -kUp<S>>(board.pawns() & board.pieces<kOpponent<S>>());
  opposed |= shift<0, -kUp<S>>(opposed);
  opposed |= shift<0, -2 * kUp<S>>(opposed);
  opposed |= shift<0, -4 * kUp<S>>(opposed);
  const int needed = board.knights() | board.sliders<Slide::kStraight>() ? kRamsOfAWall : 1;
  return popcount(rammed_pawns<S>(board)) >= needed &&
         !several(board.pawns() & board.pieces<S>() & ~opposed);
}

namespace detail {

/// A sink that counts, and keeps one of the moves that are not a pawn's.
struct MoveSampler : MoveCounter {
  Square from = 0;
  Bitboard targets = 0;

  template <Gait G>
  GM_INLINE void piece_moves(Square origin, Bitboard set) {
    MoveCounter::piece_moves<G>(origin, set);
    from = set ? origin : from;
    targets = set ? set : targets;
  }
};

/// Gathers one side's Prospect from the boards that are one move away, in any order.
template <Side S>
class ProspectTally {
 public:
  GM_INLINE explicit ProspectTally(const Board& board)
      : best_(lacks_mating_material<S>(board) ? Prospect::kHopeless
              : looks_locked<S>(board)        ? Prospect::kDoubtful
                                              : Prospect::kOpen) {}

  GM_INLINE void add(const Board& next, int replies, bool free) {
    const bool alive = replies == 0 ? S == Side::kMover && checkers(next)
                                    : !lacks_mating_material<kOpponent<S>>(next);
    if (alive && !settled()) found_ = free ? best_ : Prospect::kDoubtful;
  }

  GM_INLINE bool settled() const { return found_ == best_; }
  GM_INLINE Prospect prospect() const { return found_; }

 private:
  Prospect best_;  ///< what the board itself still allows
  Prospect found_ = Prospect::kHopeless;
};

}  // namespace detail

GM_INLINE Screening screen(const Board& board) {
  detail::MoveSampler sample;
  generate_moves(board, sample);
  if (sample.count == 0 && checkers(board)) return {Prospect::kHopeless, Prospect::kHasMated};

  detail::ProspectTally<Side::kMover> mover(board);
  detail::ProspectTally<Side::kWaiter> waiter(board);
  const auto settles = [&](Move move) {
    const Board next = play_loosely(board, move);
    const int replies = count_moves(next);
    const bool free = replies >= kFreeMoves &&
                      (sample.count >= kFreeMoves || (checkers(board) && !is_capture(board, move)));
    mover.add(next, replies, free);
    waiter.add(next, replies, free);
    return mover.settled() && waiter.settled();
  };

  // Any one move settles most boards, which saves listing the others.
  if (!sample.targets || !settles(Move(sample.from, first_square(sample.targets)))) {
    any_move(board, settles);
  }
  return {mover.prospect(), waiter.prospect()};
}

}  // namespace gridmate::winnability
