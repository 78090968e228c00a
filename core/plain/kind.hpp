#pragma once

#include <cstddef>
#include <cstdint>

namespace gridmate::plain {

/// The formats that have a plain grammar.
enum class Kind : std::uint8_t { kPgn, kEpd, kTable, kPositionCells, kGameCells };

constexpr bool holds_games(Kind kind) { return kind == Kind::kPgn || kind == Kind::kGameCells; }
constexpr bool is_in_cells(Kind kind) { return kind >= Kind::kPositionCells; }

/// No plain line is shorter. A device has room for a record in every so many bytes.
inline constexpr std::size_t kShortLine = 24;

/// Of a user's text in a row that a device spells. That bounds the size of the rows.
inline constexpr std::size_t kLongestText = 255;

}  // namespace gridmate::plain
