#include "host/formats/tables/table_rows.hpp"

#include "host/formats/records/chunks.hpp"
#include "host/formats/tables/first_rows.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {
namespace {

constexpr std::size_t kTableChunkBytes = std::size_t{256} << 10;

}  // namespace

bool TableRow::has(std::string_view name) const { return find_named(names, name) != names.end(); }

std::string_view TableRow::operator[](std::string_view name) const {
  const std::size_t column = find_named(names, name) - names.begin();
  return column < cells.size() ? std::string_view(cells[column]) : "";
}

void for_each_row(Inputs& inputs, const std::function<void(const TableRow&)>& visit) {
  Numbering number;
  while (const std::shared_ptr<Source> source = inputs.next()) {
    Chunker chunker(source, {.wants_positions = true, .all_cells = true}, kTableChunkBytes);
    const std::vector<std::string>& names = chunker.column_names();
    while (std::optional<Chunk> chunk = chunker.next()) {
      RecordBatch batch = std::move(*chunk).parse();
      number(batch);
      for (std::size_t record = 0; record < batch.records.size(); ++record) {
        const Place place{batch.source, batch.first_line + batch.records[record].line};
        if (names.empty()) {
          throw Failure(Diagnostic{
              .cause = "expected JSON Lines, or CSV or TSV under a header with the column fen",
              .place = place});
        }
        visit({place, names, batch.cells_of(record)});
      }
    }
  }
}

std::optional<Count> parse_count_cell(std::string_view cell) {
  // "8.000" is left out: it may be eight thousand.
  if (cell.ends_with(".0") || cell.ends_with(".00")) cell = cell.substr(0, cell.rfind('.'));
  const bool grouped = cell.find(',') != kNowhere;
  std::string digits;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    if (!grouped || (cell.size() - i) % 4 != 0) {
      digits += cell[i];
    } else if (cell[i] != ',' || i == 0) {
      return std::nullopt;
    }
  }
  const std::optional<Count> count = parse_count(digits);
  return count == kOverflow ? std::nullopt : count;
}

}  // namespace gridmate::formats
