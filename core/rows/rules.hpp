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

struct RowRules {
  std::uint64_t seed = 0;
  Position sought{};
  MoveSpace move_space = MoveSpace::kNone;
  Samples samples = Samples::kNone;
  std::uint32_t share_count = 0;
  const SplitShare* shares = nullptr;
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
