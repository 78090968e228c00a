#include "host/formats/tables/cells.hpp"

#include "core/text/lines.hpp"

namespace gridmate::formats {
namespace {

/// Makes plain movetext of a list as JSON and Python write it: ['e4', 'e5'].
void unwrap_list(std::span<char> cell) {
  const std::string_view list = trim({cell.data(), cell.size()});
  if (!list.starts_with('[') || !list.ends_with(']')) return;
  const char first = trim(list.substr(1))[0];
  if (first != '\'' && first != '"' && first != ']') return;
  std::ranges::replace_if(
      cell, [](char c) { return "[]'\","sv.find(c) != std::string_view::npos; }, ' ');
}

}  // namespace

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
  if (cell == plain::kMovesCell && has_value) {
    const std::span<char> moves(end - (text->size() - starts.back()), end);
    normalise_line_ends(moves);
    unwrap_list(moves);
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
