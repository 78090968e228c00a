#pragma once

// What a file of packed games calls its columns. See docs/packed.md.

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "core/plain/packed.hpp"

namespace gridmate::formats {

/// Keys of the file's metadata. The second is followed by a column whose numbers have a "+".
inline constexpr std::string_view kPackedVersionKey = "gridmate.packed";
inline constexpr std::string_view kSignedColumnKey = "gridmate.signed.";
inline constexpr std::string_view kPackedVersion = "1";

/// For each plain::Role, and then for each plain::PackedCell.
inline constexpr std::array<std::string_view, std::size_t{plain::kRoles} + plain::kPackedCells>
    kPackedColumns = {"start_fen",    "chess960",     "declared", "stated_reason",
                      "packed_moves", "other_result", "warning",  "error",
                      "clocks_ms",    "elapsed_ms",   "evals_cp", "evals_mate"};

constexpr std::string_view packed_column(plain::PackedCell cell) {
  return kPackedColumns[std::size_t{plain::kRoles} + cell];
}

/// Case does not count, as in SQL.
inline bool is_packed_column(std::string_view name) {
  return std::ranges::any_of(
      kPackedColumns, [name](std::string_view own) { return equal_ignoring_case(name, own); });
}

/// It stands before the name of a tag that would be mistaken without it.
inline constexpr std::string_view kTagColumnPrefix = "tag_";

inline std::string column_of_tag(const std::string& name) {
  const bool is_taken =
      is_packed_column(name) ||
      equal_ignoring_case(name.substr(0, kTagColumnPrefix.size()), kTagColumnPrefix);
  return is_taken ? std::string(kTagColumnPrefix) + name : name;
}

}  // namespace gridmate::formats
