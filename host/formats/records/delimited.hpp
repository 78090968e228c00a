#pragma once

// Tables of text: CSV, TSV and their kin.

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "host/formats/records/record_format.hpp"

namespace gridmate::formats {

struct RawCell {
  std::string_view text;  ///< without the blanks or quotes around it
  bool quoted = false;    ///< then each quote within it is doubled
};

/// Removes the first row from `text` and splits it. A quoted cell may span lines. Returns false,
/// having taken the rest of a line, if a quote is not closed.
bool take_row(std::string_view& text, char delimiter, std::vector<RawCell>& cells);

struct TableLayout {
  char delimiter = ',';
  std::vector<std::string> names;  ///< empty without a header
  std::size_t fen_column = 0;
};

/// The column with this name, or else with this number, counted from 1.
std::optional<std::size_t> find_column(const std::vector<std::string>& names,
                                       std::string_view name_or_number);

std::unique_ptr<RecordFormat> make_delimited_format(TableLayout layout, const ReadOptions& options);

}  // namespace gridmate::formats
