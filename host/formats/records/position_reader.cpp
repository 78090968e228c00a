#include "host/formats/records/position_reader.hpp"

#include "core/error.hpp"

namespace gridmate::formats {

PositionRecord position_record(const RecordBatch& batch, std::size_t record) {
  const Record& found = batch.records[record];
  return {batch.source,
          batch.index_of(record),
          batch.first_line + found.line,
          found.errors.empty() ? batch.positions[found.item] : Position{},
          found.errors,
          found.warnings,
          found.operations,
          batch.cells_of(record),
          batch.tags,
          record,
          found.needs_chess960};
}

void require_positions(const Chunk& chunk) {
  if (chunk.format->holds_games()) {
    throw Error(chunk.source->name() +
                " holds games, not positions: `gridmate label` gives their FENs");
  }
}

PositionReader::PositionReader(Sources& inputs, const ReadOptions& options)
    : chunks_(inputs, options, std::size_t{256} << 10) {}

std::optional<PositionRecord> PositionReader::next() {
  while (taken_ == batch_.records.size()) {
    std::optional<Chunk> chunk = chunks_.next();
    if (!chunk) return std::nullopt;
    require_positions(*chunk);
    batch_ = std::move(*chunk).parse();
    taken_ = 0;
    number_(batch_);
  }
  return position_record(batch_, taken_++);
}

}  // namespace gridmate::formats
