#pragma once

// Tables of text: CSV, TSV and their kin.

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "host/formats/tables/first_rows.hpp"
#include "host/formats/tables/table_format.hpp"

namespace gridmate::formats {

struct RawCell {
  std::string_view text;  ///< without the blanks or quotes around it
  bool quoted = false;    ///< then each quote within it is doubled
};

struct Dialect {
  char delimiter = ',';
  std::size_t look_ahead = kLookAhead;  ///< a quoted cell that spans lines must close within this
};

/// The look-ahead of a table whose cells may be whole games.
inline constexpr std::size_t kLookAheadForGames = std::size_t{256} << 10;

/// Removes the first row from `text` and splits it. A quoted cell may span lines. Returns false,
/// having taken the rest of a line, if a quote is not closed.
bool take_row(std::string_view& text, Dialect dialect, std::vector<RawCell>& cells);

FirstRows first_rows_of(std::string_view text, char delimiter);

/// `names` are those of the header, or empty ones.
std::unique_ptr<RecordFormat> make_delimited_format(Dialect dialect, std::vector<std::string> names,
                                                    TableLayout layout, const ReadOptions& options);

}  // namespace gridmate::formats
