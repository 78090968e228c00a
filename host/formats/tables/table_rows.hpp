#pragma once

// Reads tables of positions, such as gridmate's own, with all their columns.

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "host/formats/input.hpp"
#include "host/formats/records/records.hpp"

namespace gridmate::formats {

struct TableRow {
  Place place;
  std::span<const std::string> names;
  std::span<const std::string> cells;  ///< one for each name, or none if the row is damaged

  bool has(std::string_view name) const;

  /// Empty if it is null, or there is no such column.
  std::string_view operator[](std::string_view name) const;
};

/// Throws for an input that holds anything but a table with named columns.
void for_each_row(Inputs& inputs, const std::function<void(const TableRow&)>& visit);

/// A count, also as spreadsheets and data frames write it again: "8,902" or "8902.0". Nothing for
/// one that has lost digits, as "2.43953E+12" has, or that needs more than 128 bits.
std::optional<Count> parse_count_cell(std::string_view cell);

}  // namespace gridmate::formats
