#pragma once

#include <string>
#include <variant>
#include <vector>

#include "host/formats/output/escape.hpp"
#include "host/formats/table.hpp"

namespace gridmate::formats {

/// Writes a line for each row. CSV, TSV and JSON Lines differ only in what surrounds the values.
class RowEncoder {
 public:
  RowEncoder(const Schema& schema, DelimitedEscape escape);
  RowEncoder(const Schema& schema, JsonEscape escape);

  const std::string& header() const { return header_; }

  /// As LineSpeller wants them.
  char separator() const;
  std::string lead(std::size_t column) const;

  /// `starts`, unless it is null, receives where each line starts, and the last one ends.
  ByteBuffer encode(const Table& table, std::vector<std::size_t>* starts = nullptr) const;

 private:
  std::variant<DelimitedEscape, JsonEscape> escape_;
  std::string header_;
  std::vector<std::string> keys_;  ///< JSON's, with their punctuation
};

/// A value that is not null, as CSV has it but without escapes.
std::string cell_text(const Column& column, std::size_t row);

}  // namespace gridmate::formats
