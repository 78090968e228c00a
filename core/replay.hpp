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

/// A position cannot come back in less than four plies, unless a player passes.
inline constexpr int kShortestFivefold = 16;

/// Plays plain moves from `ply` on, and returns the ply of the first that is not.
GM_INLINE int play_plain_run(const MoveToken* tokens, int ply, int length, Position* trail,
                             Move* moves) {
  for (Move move; ply < length && play_plain(trail[ply], tokens[ply], trail[ply + 1], move);
       ++ply) {
    if (moves) moves[ply] = move;
  }
  return ply;
}

/// The first ply at which the rules end a game, or its last.
GM_INLINE int first_ending(const Position* trail, int last, bool has_null_move) {
  int first = last;
  for (int ply = last - 1; ply >= 0; --ply) {
    const Position& position = trail[ply];
    if (automatic_draw(position, 1) != Outcome::kOngoing) {
      first = ply;
    } else if (has_null_move || position.halfmove_clock >= kShortestFivefold) {
      // Only a pass can follow a stalemate.
      if (occurrences(trail, ply) >= 5 || (has_null_move && count_moves(position.board) == 0)) {
        first = ply;
      }
    } else {
      ply -= position.halfmove_clock;  // nor did anything end since the clock was 0
    }
  }
  return first;
}

}  // namespace detail

/// Plays a game up to its end or its first fault. `trail` receives its positions, so it needs room
/// for `length + 1`; `moves` receives its moves, unless it is null.
GM_INLINE Replay replay(Position position, const MoveToken* tokens, int length, Position* trail,
                        Move* moves) {
  MoveFault fault = MoveFault::kNone;
  bool has_null_move = false;
  int ply = 0;
  for (trail[0] = position;; ++ply) {
#ifndef __CUDA_ARCH__  // in a warp, some lane would nearly always need the long way too
    ply = detail::play_plain_run(tokens, ply, length, trail, moves);
    position = trail[ply];
#endif
    if (ply == length) break;
    const Resolution resolved = resolve(position, tokens[ply]);
    fault = resolved.fault;
    if (fault != MoveFault::kNone) break;
    if (moves) moves[ply] = resolved.move;
    has_null_move |= resolved.move == kNullMove;
    position = play(position, resolved.move);
    trail[ply + 1] = position;
  }

  int ended_at = detail::first_ending(trail, ply, has_null_move);
  const Labels labels = label_ply(trail, ply);
  const Outcome ended_by = ended_at == ply ? labels.outcome : label_ply(trail, ended_at).outcome;
  if (ended_by == Outcome::kOngoing) ended_at = 0;
  return {.last = position,
          .labels = labels,
          .plies = static_cast<std::uint16_t>(ply),
          .ended_at = static_cast<std::uint16_t>(ended_at),
          .ended_by = ended_by,
          .fault = fault};
}

}  // namespace gridmate
