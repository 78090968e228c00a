#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/plain/cells.hpp"
#include "host/formats/records/records.hpp"

namespace gridmate::formats {

/// Whether a text is a list as JSON and Python write it: ['e4', 'e5'], or [e4, e5].
bool is_list_of_moves(std::string_view text);

/// Whether a ";" before a game marks its start, as in the texts of language models.
bool has_start_mark(std::string_view text);

/// Some rows of a table, laid out as core/plain/cells.hpp describes.
struct Cells {
  explicit Cells(std::size_t cells_per_row, bool packed = false)
      : width(cells_per_row), is_packed(packed) {}

  std::size_t row_count() const { return lines.size() - 1; }

  /// `copy` is `text`, or a copy of it.
  plain::CellRow row(const char* copy, std::size_t number) const {
    return {copy, &starts[number * width]};
  }

  /// `write(cell, text)` appends each cell of a row in turn, or says false for a null.
  template <class Write>
  void add_row(std::uint32_t line, Write write) {
    for (std::size_t cell = 0; cell < width; ++cell) end_cell(cell, write(cell, *text));
    end_row(line);
  }

  /// These add a row that has nothing else.
  void add_moves(std::optional<std::string_view> moves, std::uint32_t line);
  void add_error(Diagnostic error, std::uint32_t line);

  std::size_t width;
  bool is_packed;  ///< then its moves are no text
  std::shared_ptr<ByteBuffer> text = std::make_shared<ByteBuffer>();
  std::vector<std::uint32_t> starts{0};
  std::vector<std::uint32_t> lines{0};       ///< of the source before each row, and then in all
  std::map<std::size_t, Diagnostic> errors;  ///< by row

  /// For ReadOptions::lists_tags, where rows name their own fields: each with its row and value.
  using Fields = std::multimap<std::size_t, std::pair<std::string, std::string>>;
  std::shared_ptr<Fields> fields = std::make_shared<Fields>();

 private:
  void end_cell(std::size_t cell, bool has_value);
  void end_row(std::uint32_t line);
};

}  // namespace gridmate::formats
