#pragma once

// Whatever kind of table they come from, the cells that a job needs are laid out in one text, row
// after row, each with a "\n" after it. So one scanner serves all, on the host and on a device.

#include <cstdint>

#include "core/text/ascii.hpp"

namespace gridmate::plain {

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
