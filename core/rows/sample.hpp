#pragma once

// A row for training, as the short game that leads to its position. It holds all that planes and
// masks are made of, so rows can be dropped and shuffled before those are.

#include <array>

#include "core/rules/replay.hpp"

namespace gridmate {

/// The positions that a network sees: the present one, and seven before it.
inline constexpr int kRecentPositions = 8;

GM_INLINE bool is_double_step(const Board& board, Move move) {
  return move.to() - move.from() == 16 && contains(board.pawns(), move.from());
}

/// Which of the recent positions repeat. Bit i is for the one of i plies ago.
struct Recurrences {
  std::uint8_t stood_before = 0;

  /// As pgx counts: a position also repeats once it has come back, and one that follows a double
  /// step is like no other, even if no pawn can capture en passant.
  std::uint8_t stands_twice = 0;

  /// Moves on to the position at `ply`, and gives its occurrences(). `after_double_step` is the ply
  /// at which the halfmove clock was last 0 if a double step has led there, and else negative.
  template <class Trail>
  GM_INLINE int note(const Trail& trail, int ply, int after_double_step) {
    const int count = occurrences(trail, ply);
    stood_before = static_cast<std::uint8_t>(stood_before << 1 | (count > 1));
    stands_twice = static_cast<std::uint8_t>(stands_twice << 1);
    if (count == 1) return count;

    const Board board = trail[ply].board;
    const auto stood_at = [&](int earlier) {
      return earlier >= 0 && (ply - earlier) % 2 == 0 && trail[earlier].board == board;
    };
    for (int ago = 2; ago < kRecentPositions; ago += 2) {
      if (ply - ago != after_double_step && stood_at(ply - ago)) stands_twice |= 1 << ago;
    }
    if (count > 2 || !stood_at(after_double_step)) stands_twice |= 1;
    return count;
  }
};

struct alignas(16) Sample {
  Position first;
  std::array<Move, kRecentPositions - 1> moves;  ///< history() of them lead on from `first`
  Move played;                                   ///< or kNullMove
  std::uint16_t ply;                             ///< 0 if no history is wanted
  Recurrences recurrences;
  Result declared;
  bool ends_game;
  std::uint16_t unused;

  GM_INLINE int history() const { return ply < kRecentPositions ? ply : kRecentPositions - 1; }
};

/// A sample goes through a job as so many columns.
inline constexpr int kSampleWords = 8;
static_assert(sizeof(Sample) == kSampleWords * sizeof(std::uint64_t));

/// Of the last positions of a row's game, up to its own.
template <class Row>
GM_INLINE Recurrences recurrences_of(const Row& row, int history) {
  const int last = row.history();
  const Position* const trail = &row.position() - last;
  Recurrences recurrences;
  for (int ply = last - history; ply <= last; ++ply) {
    const int quiet_from = ply - trail[ply].halfmove_clock;
    const bool follows_one = quiet_from > 0 && is_double_step(trail[quiet_from - 1].board,
                                                              row.move(last - quiet_from + 1));
    recurrences.note(trail, ply, follows_one ? quiet_from : -1);
  }
  return recurrences;
}

}  // namespace gridmate
