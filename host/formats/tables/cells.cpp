#include "host/formats/tables/cells.hpp"

#include "host/formats/notation/moves.hpp"
#include "host/formats/records/lines.hpp"

namespace gridmate::formats {
namespace {

/// Makes plain movetext of a list, and of a game with a start mark.
void unwrap_moves(std::span<char> cell) {
  const std::string_view text = trim({cell.data(), cell.size()});
  if (has_start_mark(text)) cell[text.data() - cell.data()] = ' ';
  if (!is_list_of_moves(text)) return;
  std::ranges::replace_if(
      cell, [](char c) { return "[]'\","sv.find(c) != std::string_view::npos; }, ' ');
}

}  // namespace

bool is_list_of_moves(std::string_view text) {
  if (!text.starts_with('[') || !text.ends_with(']')) return false;
  const std::string_view items = trim(text.substr(1));
  if (items[0] == '\'' || items[0] == '"' || items[0] == ']') return true;
  return starts_with_move(items.substr(0, items.find_first_of(",]"))) &&
         items.find('"') == std::string_view::npos;
}

bool has_start_mark(std::string_view text) {
  return text.starts_with(';') && starts_with_move(text.substr(1)) &&
         text.find('\n') == std::string_view::npos;
}

void Cells::add_moves(std::optional<std::string_view> moves, std::uint32_t line) {
  add_row(line, [moves](std::size_t cell, ByteBuffer& out) {
    if (cell != plain::kMovesCell || !moves) return false;
    out.append(*moves);
    return true;
  });
}

void Cells::add_error(Diagnostic error, std::uint32_t line) {
  errors.emplace(row_count(), std::move(error));
  add_row(line, [](std::size_t /*cell*/, ByteBuffer& /*text*/) { return false; });
}

void Cells::end_cell(std::size_t cell, bool has_value) {
  char* const end = text->room(1);
  if (cell == plain::kMovesCell && has_value && !is_packed) {
    const std::span<char> moves(end - (text->size() - starts.back()), end);
    normalise_line_ends(moves);
    unwrap_moves(moves);
  }
  *end = '\n';
  text->commit(end + 1);
  if (!has_value) starts.back() |= plain::kNullCell;
  starts.push_back(static_cast<std::uint32_t>(text->size()));
}

void Cells::end_row(std::uint32_t line) {
  const std::size_t first = row_count() * width;
  const std::uint32_t offset = starts[first] & ~plain::kNullCell;
  if (text->size() - offset > kMaxRecordBytes) {
    text->commit(text->data() + offset);
    starts.resize(first);
    starts.push_back(offset);
    return add_error(too_long_error(), line);
  }
  lines.back() = line;
  lines.push_back(line + 1);
}

}  // namespace gridmate::formats
