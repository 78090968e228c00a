#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>
#include "host/formats/table.hpp"

namespace gridmate::formats {

// How a text stands in a cell. `is_plain` is a quick look at a whole column, which most pass.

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

/// Writes a line for each row. CSV, TSV and JSON Lines differ only in what surrounds the values.
class RowEncoder {
 public:
  RowEncoder(const Schema& schema, DelimitedEscape escape);
  RowEncoder(const Schema& schema, JsonEscape escape);

  const std::string& header() const { return header_; }

  /// As LineSpeller wants them.
  char separator() const;
  const std::string& key(std::size_t column) const { return keys_[column]; }

  /// `starts`, unless it is null, receives where each line starts, and the last one ends.
  ByteBuffer encode(const Table& table, std::vector<std::size_t>* starts = nullptr) const;

 private:
  std::variant<DelimitedEscape, JsonEscape> escape_;
  std::string header_;
  std::vector<std::string> keys_;  ///< empty, but for JSON
};

/// A value that is not null, as CSV has it but without escapes.
std::string cell_text(const Column& column, std::size_t row);

}  // namespace gridmate::formats
