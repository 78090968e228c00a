#pragma once

// A shortcut for winnability::screen(). It settles most boards without the tables of the sliders'
// attacks, which a stream of text keeps out of the cache. A GPU's warp would have to go both ways.

#include <optional>

#include "core/rules/labels.hpp"
#include "core/winnability/screen.hpp"

namespace gridmate::cpu {

/// Some of the legal moves of a board: single steps of men that are not pinned.
struct SureMoves {
  GM_INLINE explicit SureMoves(const Board& board) {
    const Constraints limits = find_constraints(board, board.king<Side::kMover>());
    const Bitboard own = board.pieces<Side::kMover>();
    const Bitboard men = limits.in_check() ? 0 : own & ~limits.pins();
    const Bitboard diagonal = men & board.sliders<Slide::kDiagonal>();
    const Bitboard straight = men & board.sliders<Slide::kStraight>();
    ahead = shift<0, 1>((men & board.pawns()) | straight) & ~board.occupied() & ~kRank8;
    const Bitboard others = attacks_of_knights(men & board.knights()) |
                            attacks_of_pawns<1>(diagonal) | attacks_of_pawns<-1>(diagonal) |
                            shift<1, 0>(straight) | shift<-1, 0>(straight) | shift<0, -1>(straight);
    count = popcount(ahead) + popcount(others & ~own);
  }

  Bitboard ahead;  ///< the targets of those that go one square forward
  int count;
};

/// Nothing if one sure move does not settle it.
GM_INLINE std::optional<Screening> screen_at_a_glance(const Board& board, Outcome outcome) {
  if (outcome == Outcome::kCheckmate) return winnability::kMated;
  const SureMoves moves(board);
  if (moves.count < kFreeMoves || !moves.ahead) return std::nullopt;
  const Square to = first_square(moves.ahead);
  const Board next = play_loosely(board, Move(to - 8, to));
  const int replies = SureMoves(next).count;
  if (replies < kFreeMoves) return std::nullopt;
  winnability::detail::ChanceTally<Side::kMover> mover(board);
  winnability::detail::ChanceTally<Side::kWaiter> waiter(board);
  mover.add(next, replies, true);
  waiter.add(next, replies, true);
  if (!mover.settled() || !waiter.settled()) return std::nullopt;
  return Screening{mover.chance(), waiter.chance()};
}

}  // namespace gridmate::cpu
