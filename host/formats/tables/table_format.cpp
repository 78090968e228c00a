#include "host/formats/tables/table_format.hpp"

#include "host/formats/pgn/pgn.hpp"
#include "host/formats/plain/scanner.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {

Cells TableFormat::gather(std::string_view /*text*/) const {
  throw Error("this table is not written as text");
}

std::optional<Syntax> TableFormat::syntax() const {
  // A device keeps no further cells.
  if (layout_.slots.size() > plain::kRoles + options().tags.size()) return std::nullopt;
  return Syntax{holds_games() ? plain::Kind::kGameCells : plain::Kind::kPositionCells};
}

void TableFormat::read(const Cells& cells, RecordBatch& batch) const {
  batch.storage.insert(batch.storage.end(), {cells.text, cells.fields});
  if (holds_games()) batch.text = cells.text->view();
  read(cells, 0, cells.row_count(), batch);
  batch.line_count += cells.lines.back();
}

void TableFormat::read(const Cells& cells, std::size_t first, std::size_t end,
                       RecordBatch& batch) const {
  batch.holds_games = holds_games();
  batch.is_in_cells = true;
  batch.is_packed = layout_.is_packed;
  const char* const text = holds_games() ? batch.text.data() : cells.text->data();
  if (layout_.is_packed && end - first == cells.row_count()) {
    batch.records.reserve(end);
    batch.games.starts.reserve(end);
    batch.games.tokens.reserve(batch.text.size() / plain::kPackedMoveBytes);
    batch.statements.reserve(end);
  }
  for (std::size_t number = first; number < end; ++number) {
    const std::uint32_t line = batch.line_count + cells.lines[number];
    if (const auto error = cells.errors.find(number); error != cells.errors.end()) {
      batch.add_error(error->second, line);
      continue;
    }
    if (options().lists_tags) {
      for (auto [own, later] = cells.fields->equal_range(number); own != later; ++own)
        batch.list_tag(own->second.first, own->second.second);
    }
    add_record(cells.row(text, number), line, batch);
  }
}

void TableFormat::add_record(plain::CellRow row, std::uint32_t line, RecordBatch& batch) const {
  list_tags(row, batch);
  const plain::Role needed = holds_games() ? plain::kMovesCell : plain::kFenCell;
  if (holds_games() ? row[needed].data() == nullptr : trim(row[needed]).empty()) {
    batch.records.push_back({.line = line, .error_line = line, .errors = {nothing_in(needed)}});
  } else if (!holds_games()) {
    add_position(row, line, batch);
  } else {
    if (!batch.plain_first || !take_plain_row(row, line, options(), batch))
      parse_game_in_row(row, line, options(), batch);
    return;
  }

  std::size_t cell = plain::kRoles;
  for (Column& tag : batch.tags) append_tag(tag, value_of(row[cell++]));
  if (cell < layout_.slots.size()) batch.cells.resize(batch.records.size());
  for (; cell < layout_.slots.size(); ++cell) batch.cells.back().emplace_back(row[cell]);
}

void TableFormat::list_tags(plain::CellRow row, RecordBatch& batch) const {
  if (!options().lists_tags) return;
  for (std::size_t cell = layout_.first_listed; cell < layout_.slots.size(); ++cell) {
    const auto& [name, column] = layout_.slots[cell];
    if (row[cell].data() != nullptr && !name.empty() &&
        column != layout_.slots[plain::kMovesCell].column)
      batch.list_tag(name, row[cell]);
  }
  for (std::size_t tag = 0; !layout_.is_packed && tag < options().tags.size(); ++tag) {
    if (const auto value = value_of(row[plain::kRoles + tag]))
      batch.list_tag(options().tags[tag], *value);
  }
}

void TableFormat::add_position(plain::CellRow row, std::uint32_t line, RecordBatch& batch) const {
  const std::string_view name = trim(row[plain::kVariantCell]);
  const Variant variant = variant_of_position(name);
  if (variant == Variant::kUnsupported) {
    batch.records.push_back({.line = line, .errors = {{"unsupported_variant", excerpt(name)}}});
  } else {
    batch.add_position(trim(row[plain::kFenCell]), line, options(), variant == Variant::kChess960);
  }
}

Diagnostic TableFormat::nothing_in(plain::Role role) const {
  const auto& [name, column] = layout_.slots[role];
  return {role == plain::kFenCell ? "missing_fen" : "missing_moves",
          "nothing in column " +
              (name.empty() ? std::to_string(column.value_or(0) + 1) : excerpt(name))};
}

RecordBatch read_one_game(std::string_view cell) {
  const TableFormat format(layout_of_moves_alone({}), {});
  Cells cells = format.empty_cells();
  cells.add_moves(cell, 0);
  RecordBatch batch;
  format.read(cells, batch);
  return batch;
}

}  // namespace gridmate::formats
