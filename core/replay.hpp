#pragma once

#include "core/notation.hpp"
#include "core/outcome.hpp"

namespace gridmate {

/// How often the position at `ply` has stood on the board, up to the five that the rules ask about.
/// `trail` holds a game's positions from its start.
GM_INLINE int occurrences(const Position* trail, int ply) {
  const Board board = trail[ply].board;
  const int clock = trail[ply].halfmove_clock;
  const int earliest = ply > clock ? ply - clock : 0;  // no capture or pawn move can be undone
  int count = 1;
  for (int earlier = ply - 2; earlier >= earliest && count < 5; earlier -= 2) {
    count += trail[earlier].board == board;
  }
  return count;
}

GM_INLINE Labels label_ply(const Position* trail, int ply) {
  return label(trail[ply], occurrences(trail, ply));
}

namespace detail {

/// Spares nearly all plies the search for a fivefold repetition: it counts positions by a six-bit
/// hash, up to four, and so never counts too few.
class RepetitionFilter {
 public:
  /// Adds a position, and says whether it may have stood four times before.
  GM_INLINE bool add(const Position& position) {
    const Board& board = position.board;
    const std::uint64_t mixed = (board.mover + 3 * board.occupied()) * 0x9e3779b97f4a7c15;
    const Bitboard bucket = bit(static_cast<int>(mixed >> 58));
    const Bitboard kept = all_if(position.halfmove_clock != 0);
    const bool fifth = four_times_ & kept & bucket;
    four_times_ = (four_times_ | (thrice_ & bucket)) & kept;
    thrice_ = (thrice_ | (twice_ & bucket)) & kept;
    twice_ = (twice_ | (once_ & bucket)) & kept;
    once_ = (once_ & kept) | bucket;
    return fifth;
  }

 private:
  Bitboard once_ = 0;
  Bitboard twice_ = 0;
  Bitboard thrice_ = 0;
  Bitboard four_times_ = 0;
};

}  // namespace detail

/// Plays a game up to its end or its first fault. `trail` receives its positions, so it needs room
/// for `length + 1`; `moves` receives its moves, unless it is null.
GM_INLINE Replay replay(Position position, const MoveToken* tokens, int length, Position* trail,
                        Move* moves) {
  detail::RepetitionFilter filter;
  MoveFault fault = MoveFault::kNone;
  int ended_at = -1;
  int ply = 0;
  for (;; ++ply) {
    trail[ply] = position;
    if (ply == length) break;
    const Resolution resolved = resolve(position, tokens[ply]);
    fault = resolved.fault;
    if (fault != MoveFault::kNone) break;

    if (ended_at < 0) {
      const int seen = filter.add(position) ? occurrences(trail, ply) : 1;
      // Only a null move can follow a stalemate.
      if (automatic_draw(position, seen) != Outcome::kOngoing ||
          (resolved.move == kNullMove && count_moves(position.board) == 0)) {
        ended_at = ply;
      }
    }
    if (moves) moves[ply] = resolved.move;
    position = play(position, resolved.move);
  }

  const Labels labels = label_ply(trail, ply);
  const Outcome ended_by = ended_at < 0 ? labels.outcome : label_ply(trail, ended_at).outcome;
  if (ended_at < 0) ended_at = ended_by == Outcome::kOngoing ? 0 : ply;
  return {.last = position,
          .labels = labels,
          .plies = static_cast<std::uint16_t>(ply),
          .ended_at = static_cast<std::uint16_t>(ended_at),
          .ended_by = ended_by,
          .fault = fault};
}

}  // namespace gridmate
