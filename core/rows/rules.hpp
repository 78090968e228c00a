#pragma once

// The options of a job on which the values of a row depend.

#include "core/keys/game_key.hpp"
#include "core/keys/move_space.hpp"

namespace gridmate {

/// A lot is a number below this, which a row draws from its key and the seed.
inline constexpr std::int64_t kLots = std::int64_t{1} << 53;

struct SplitShare {
  std::string_view name;
  std::int64_t end = 0;  ///< it takes the lots below this that no earlier share does
};

/// Whether rows are for training, and so start with the words of a Sample.
enum class Samples : std::uint8_t { kNone, kWithoutHistory, kWithHistory };

/// Some men on their squares.
class PiecePattern {
 public:
  /// The mover of `men` is White.
  explicit PiecePattern(const Board& men) : by_turn_{men, pass(men)} {}

  GM_INLINE bool stands_in(const Position& position) const {
    const Board& men = by_turn_[static_cast<int>(position.turn)];
    const Board& board = position.board;
    const Bitboard different = (board.straight ^ men.straight) | (board.diagonal ^ men.diagonal) |
                               (board.special ^ board.castling_rooks() ^ men.special) |
                               (board.mover ^ men.mover);
    return !(different & men.occupied());
  }

 private:
  std::array<Board, 2> by_turn_;
};

struct RowRules {
  std::uint64_t seed = 0;
  Position sought{};
  MoveSpace move_space = MoveSpace::kNone;
  Samples samples = Samples::kNone;
  bool counts_moves = false;  ///< whether rows are alike only with the same move played
  std::uint32_t share_count = 0;
  std::uint32_t pattern_count = 0;
  const SplitShare* shares = nullptr;
  const PiecePattern* patterns = nullptr;
};

/// SplitMix64's step. The same seed must give the same rows in every release.
constexpr std::uint64_t scrambled(std::uint64_t word) {
  word += 0x9e3779b97f4a7c15;
  word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
  word = (word ^ word >> 27) * 0x94d049bb133111eb;
  return word ^ word >> 31;
}

/// Draws with different `round`s are independent.
constexpr std::int64_t draw_lot(std::uint64_t seed, std::uint64_t key, std::uint64_t round) {
  return static_cast<std::int64_t>(scrambled(scrambled(scrambled(seed) ^ key) ^ round) >> 11);
}

}  // namespace gridmate
