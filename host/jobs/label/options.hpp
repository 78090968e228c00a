#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gridmate::jobs {

enum class WinnabilityMode : std::uint8_t { kOff, kQuick, kFull };

/// In the order of WinnabilityMode. The manifest of a folder of parts stores them.
inline constexpr std::array<std::string_view, 3> kWinnabilityNames = {"", "quick", "full"};

/// The positions that a full search for one side's helpmate may hold, at about 80 bytes each.
inline constexpr std::uint32_t kDefaultBudget = 250'000;
inline constexpr std::uint32_t kMostBudget = 100'000'000;

struct LabelOptions {
  std::vector<std::string> columns;  ///< empty for the usual ones
  std::vector<std::string> tags;
  std::string fen_column;
  bool chess960 = false;
  bool per_ply = false;
  bool unique = false;
  double verify = 0;                          ///< the share of records to check on the reference
  std::size_t memory = std::size_t{1} << 30;  ///< the bytes that `unique` may hold
  std::size_t chunk_bytes = 0;                ///< 0 for what suits the backend; rows never differ
  WinnabilityMode winnability = WinnabilityMode::kOff;
  std::optional<std::uint32_t> budget;
  int mate = 0;                       ///< the longest forced mate to look for, in moves
  std::optional<std::string> syzygy;  ///< a folder of tables
};

}  // namespace gridmate::jobs
