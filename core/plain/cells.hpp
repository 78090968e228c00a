#pragma once

// Whatever kind of table they come from, the cells that a job needs are laid out in one text, row
// after row, each with a "\n" after it. So one scanner serves all, on the host and on a device.

#include <cstddef>
#include <cstdint>
#include "core/text/ascii.hpp"

namespace gridmate::plain {

/// The formats that have a plain grammar. A row of kEpdCells has one cell: a line of EPD.
enum class Kind : std::uint8_t {
  kPgn,
  kEpd,
  kTable,
  kEpdCells,
  kPositionCells,
  kGameCells,
  kPacked
};

constexpr bool holds_games(Kind kind) { return kind == Kind::kPgn || kind >= Kind::kGameCells; }
constexpr bool is_in_cells(Kind kind) { return kind >= Kind::kEpdCells; }

/// No plain line is shorter. A device has room for a record in every so many bytes.
inline constexpr std::size_t kShortLine = 24;

/// Likewise, though some games are shorter. Then the last that has room takes the rest.
inline constexpr std::size_t kShortGame = 64;

/// A device declines a longer record, so that the host alone decides what is too long.
inline constexpr std::size_t kLongestRecord = std::size_t{1} << 20;

/// Of a user's text in a row that a device spells. That bounds the size of the rows.
inline constexpr std::size_t kLongestText = 255;

/// The cells of a row, in their order. The wanted tags follow.
enum Role : std::uint8_t {
  kFenCell,
  kVariantCell,
  kResultCell,
  kTerminationCell,
  kMovesCell,
  kRoles
};

/// Set in the start of a cell that is null, or of a column that the table lacks.
inline constexpr std::uint32_t kNullCell = std::uint32_t{1} << 31;

struct CellRow {
  const char* text;
  const std::uint32_t* starts;  ///< of its cells in the text, and of the next row's first

  constexpr std::uint32_t offset() const { return starts[0] & ~kNullCell; }

  /// A null has no data().
  constexpr std::string_view operator[](std::size_t cell) const {
    if (starts[cell] & kNullCell) return {};
    return text_between(text + starts[cell], text + (starts[cell + 1] & ~kNullCell) - 1);
  }

  /// With their "\n".
  constexpr std::string_view moves() const {
    const std::string_view cell = (*this)[kMovesCell];
    return {cell.data(), cell.size() + (cell.data() != nullptr)};
  }
};

}  // namespace gridmate::plain
