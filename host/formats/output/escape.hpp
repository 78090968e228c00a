#pragma once

// How a text stands in a cell. `is_plain` is a quick look at a whole column, which most pass.

#include <string>
#include <string_view>

#include "host/formats/table.hpp"

namespace gridmate::formats {

/// CSV and TSV: quoted as in RFC 4180, formulas disarmed, control characters spelt out.
struct DelimitedEscape {
  char separator = ',';
  bool keep_line_breaks = true;  ///< and tabs; they are spelt out too on a terminal

  bool is_plain(const Column& column) const;
  std::string operator()(std::string_view text) const;
};

/// What goes between the quotes of a JSON string.
struct JsonEscape {
  static bool is_plain(const Column& column);
  std::string operator()(std::string_view text) const;
};

/// A string as PGN and EPD have it, with its quotes.
std::string pgn_string(std::string_view text);

}  // namespace gridmate::formats
