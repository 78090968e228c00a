#pragma once

// The first look at winnability, which every position gets: material, and one ply of lookahead.

#include "core/board/board.hpp"
#include "core/mates/findings.hpp"
#include "core/rules/move_window.hpp"

namespace gridmate {

/// Whether side `S` can never give mate, wherever the men stand. A mate that is already on the
/// board is the caller's to notice.
///
/// A lone knight needs an enemy beside the king to block a flight, and a queen there could always
/// take it. Bishops of one colour never check twice at once, and of the two squares that touch both
/// the king and the line of the check, their own king covers one at most: a rook or a queen on the
/// other would interpose or capture.
template <Side S>
GM_INLINE bool lacks_mating_material(const Board& board) {
  const Bitboard army = board.pieces<S>() & ~board.kings();
  if (!army) return true;
  if (army & ~(board.knights() | board.bishops())) return false;
  if (army & board.knights()) {
    return !several(army) && !(board.pieces<kOpponent<S>>() & ~board.kings() & ~board.queens());
  }
  const bool both_colours = (board.bishops() & kDarkSquares) && (board.bishops() & ~kDarkSquares);
  return !both_colours && !board.pawns() && !board.knights();
}

}  // namespace gridmate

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

  template <MoveStyle G>
  GM_INLINE void piece_moves(Square origin, Bitboard set) {
    MoveCounter::piece_moves<G>(origin, set);
    from = set ? origin : from;
    targets = set ? set : targets;
  }
};

/// Gathers one side's MatingChance from the boards that are one move away, in any order.
template <Side S>
class ChanceTally {
 public:
  GM_INLINE explicit ChanceTally(const Board& board)
      : best_(lacks_mating_material<S>(board) ? MatingChance::kHopeless
              : looks_locked<S>(board)        ? MatingChance::kDoubtful
                                              : MatingChance::kOpen) {}

  GM_INLINE void add(const Board& next, int replies, bool free) {
    const bool alive = replies == 0 ? S == Side::kMover && checkers(next)
                                    : !lacks_mating_material<kOpponent<S>>(next);
    if (alive && !settled()) found_ = free ? best_ : MatingChance::kDoubtful;
  }

  GM_INLINE bool settled() const { return found_ == best_; }
  GM_INLINE MatingChance chance() const { return found_; }

 private:
  MatingChance best_;  ///< what the board itself still allows
  MatingChance found_ = MatingChance::kHopeless;
};

}  // namespace detail

inline constexpr Screening kMated = {MatingChance::kHopeless, MatingChance::kHasMated};

GM_INLINE Screening screen(const Board& board) {
  detail::MoveSampler sample;
  generate_moves(board, sample);
  if (sample.count == 0 && checkers(board)) return {kMated.mover, kMated.waiter};

  detail::ChanceTally<Side::kMover> mover(board);
  detail::ChanceTally<Side::kWaiter> waiter(board);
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
  return {mover.chance(), waiter.chance()};
}

}  // namespace gridmate::winnability
