#pragma once

// A `Trail` gives a game's positions by their ply, as an array of them does.

#include "core/rules/notation.hpp"
#include "core/rules/outcome.hpp"

namespace gridmate {

/// How often the position at `ply` has stood on the board, up to the five that the rules ask about.
template <class Trail>
GM_INLINE int occurrences(const Trail& trail, int ply) {
  const Position position = trail[ply];
  const int clock = position.halfmove_clock;
  const int earliest = ply > clock ? ply - clock : 0;  // no capture or pawn move can be undone
  int count = 1;
  for (int earlier = ply - 2; earlier >= earliest && count < 5; earlier -= 2) {
    count += trail[earlier].board == position.board;
  }
  return count;
}

template <class Trail>
GM_INLINE Labels label_ply(const Trail& trail, int ply) {
  return label(trail[ply], occurrences(trail, ply));
}

/// What playing a game has shown, besides its positions.
struct GameHistory {
  int plies = 0;
  MoveFault fault = MoveFault::kNone;
  bool has_null_move = false;
  unsigned clocks = 0;  ///< the halfmove clocks before its last position, or'ed together

  GM_INLINE bool goes_on_with(Resolution resolved, int ply) {
    fault = resolved.fault;
    if (fault != MoveFault::kNone) plies = ply;
    has_null_move |= fault == MoveFault::kNone && resolved.move == kNullMove;
    return fault == MoveFault::kNone;
  }
};

namespace detail {

/// A position cannot come back in less than four plies, unless a player passes.
inline constexpr int kShortestFivefold = 16;

/// The first ply at which the rules end a game, or its last.
template <class Trail>
GM_INLINE int first_ending(const Trail& trail, const GameHistory& course) {
  const bool may_repeat = course.has_null_move || course.clocks >= kShortestFivefold;
  int first = course.plies;
  for (int ply = first - 1; ply >= 0; --ply) {
    const Position position = trail[ply];
    if (automatic_draw(position, 1) != Outcome::kOngoing) {
      first = ply;
    } else if (!may_repeat) {
      break;  // material that suffices now did so before
    } else if (course.has_null_move || position.halfmove_clock >= kShortestFivefold) {
      // Only a pass can follow a stalemate.
      if (occurrences(trail, ply) >= 5 ||
          (course.has_null_move && count_moves(position.board) == 0)) {
        first = ply;
      }
    } else {
      ply -= position.halfmove_clock;  // nor did anything end since the clock was 0
    }
  }
  return first;
}

}  // namespace detail

/// `labels` are those of the last position.
template <class Trail>
GM_INLINE Replay conclude(const Trail& trail, const GameHistory& course, Labels labels) {
  int ended_at = detail::first_ending(trail, course);
  const Outcome ended_by =
      ended_at == course.plies ? labels.outcome : label_ply(trail, ended_at).outcome;
  if (ended_by == Outcome::kOngoing) ended_at = 0;
  return {.last = trail[course.plies],
          .labels = labels,
          .plies = static_cast<std::uint16_t>(course.plies),
          .ended_at = static_cast<std::uint16_t>(ended_at),
          .ended_by = ended_by,
          .fault = course.fault};
}

/// Plays a game up to its end or its first fault. `trail` receives its positions, so it needs room
/// for `length + 1`; `moves` receives its moves, unless it is null.
GM_INLINE Replay replay(Position position, const MoveToken* tokens, int length, Position* trail,
                        Move* moves) {
  GameHistory course{length};
  trail[0] = position;
  for (int ply = 0; ply < length; ++ply) {
    const Resolution resolved = resolve(position, tokens[ply]);
    if (!course.goes_on_with(resolved, ply)) break;
    if (moves) moves[ply] = resolved.move;
    course.clocks |= position.halfmove_clock;
    position = play(position, resolved.move);
    trail[ply + 1] = position;
  }
  return conclude(trail, course, label_ply(trail, course.plies));
}

/// Plays a game into `trail` until `has_seen_enough(ply, move)`, or its end. The ply of a move that
/// cannot be played is not shown.
template <class HasSeenEnough>
GM_INLINE void watch_game(Position position, std::span<const MoveToken> tokens, Position* trail,
                          HasSeenEnough has_seen_enough) {
  for (std::uint32_t ply = 0;; ++ply) {
    trail[ply] = position;
    const bool is_last = ply == tokens.size();
    const Resolution next =
        is_last ? Resolution{kNullMove, MoveFault::kNone} : resolve(position, tokens[ply]);
    if (next.fault != MoveFault::kNone || has_seen_enough(ply, next.move) || is_last) return;
    position = play(position, next.move);
  }
}

}  // namespace gridmate
