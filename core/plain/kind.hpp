#pragma once

#include <cstddef>
#include <cstdint>

namespace gridmate::plain {

/// The formats that have a plain grammar. A row of kEpdCells has one cell: a line of EPD.
enum class Kind : std::uint8_t { kPgn, kEpd, kTable, kEpdCells, kPositionCells, kGameCells };

constexpr bool holds_games(Kind kind) { return kind == Kind::kPgn || kind == Kind::kGameCells; }
constexpr bool is_in_cells(Kind kind) { return kind >= Kind::kEpdCells; }

/// No plain line is shorter. A device has room for a record in every so many bytes.
inline constexpr std::size_t kShortLine = 24;

/// Likewise, though some games are shorter. Then the last that has room takes the rest.
inline constexpr std::size_t kShortGame = 64;

/// A device declines a longer record, so that the host alone decides what is too long.
inline constexpr std::size_t kLongestRecord = std::size_t{1} << 20;

/// Of a user's text in a row that a device spells. That bounds the size of the rows.
inline constexpr std::size_t kLongestText = 255;

}  // namespace gridmate::plain
