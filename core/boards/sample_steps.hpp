#pragma once

// The steps that cut a batch out of a window of samples. Its planes and masks are then made as
// those of games are.

#include "core/boards/game_steps.hpp"

namespace gridmate {

/// The rows of one batch: a run of a window's, in an order that a key decides. It is a Feistel
/// network, applied until it lands in the window, so no list of the order is made or sent.
class BatchRows {
 public:
  /// In the window's own order.
  explicit BatchRows(std::uint32_t first) : first_(first) {}

  BatchRows(std::uint32_t first, std::uint32_t window, std::uint64_t key)
      : key_(key), first_(first), window_(window), half_bits_(2) {
    while (std::uint64_t{1} << 2 * half_bits_ < window) ++half_bits_;
  }

  GM_INLINE std::uint32_t operator[](std::uint32_t place) const {
    constexpr std::uint64_t kRounds = 6;
    std::uint32_t row = first_ + place;
    if (half_bits_ == 0) return row;
    const std::uint32_t half = (1U << half_bits_) - 1;
    do {
      for (std::uint64_t round = 0; round < kRounds; ++round) {
        const std::uint32_t low = row & half;
        const auto noise = static_cast<std::uint32_t>(scrambled(key_ ^ (round << 32 | low)));
        row = low << half_bits_ | ((row >> half_bits_ ^ noise) & half);
      }
    } while (row >= window_);
    return row;
  }

 private:
  std::uint64_t key_ = 0;
  std::uint32_t first_;
  std::uint32_t window_ = 0;
  int half_bits_ = 0;
};

/// Plays each sample's short game. The last two arrays may be null.
struct OpenSamples {
  const Sample* samples;
  BatchRows rows;
  MoveSpace space;
  Recent* recents;
  bool* white_to_move;
  float* results;
  float* mover_results;
  std::int64_t* move_indices;

  GM_INLINE void operator()(std::uint32_t place) const {
    const Sample& sample = samples[rows[place]];
    Recent& recent = recents[place];
    Position position = sample.first;
    const int history = sample.history();
    for (int ago = kRecentPositions - 1; ago > 0; --ago) {
      recent.earlier[ago - 1] = ago <= history ? position.board : Board{};
      if (ago <= history) position = play(position, sample.moves[history - ago]);
    }
    recent.now = position;
    recent.ply = sample.ply;
    recent.recurrences = sample.recurrences;

    white_to_move[place] = position.turn == Color::kWhite;
    results[place] = score_of(sample.declared);
    if (mover_results) mover_results[place] = score_of(sample.declared, position.turn);
    if (!move_indices) return;
    move_indices[place] =
        sample.played == kNullMove ? kNoMove : move_index(space, position, sample.played);
  }
};

/// Of a further column, which has a word a row.
struct GatherCells {
  const std::uint64_t* cells;
  BatchRows rows;
  bool as_bools;
  void* array;

  GM_INLINE void operator()(std::uint32_t place) const {
    const std::uint64_t cell = cells[rows[place]];
    if (as_bools) {
      static_cast<bool*>(array)[place] = cell != 0;
    } else {
      static_cast<std::uint64_t*>(array)[place] = cell;
    }
  }
};

}  // namespace gridmate
