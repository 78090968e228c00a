#include "host/formats/records/position_reader.hpp"

#include "core/error.hpp"

namespace gridmate::formats {

PositionReader::PositionReader(Inputs& inputs, const ReadOptions& options)
    : chunks_(inputs, options, std::size_t{256} << 10) {}

std::optional<PositionRecord> PositionReader::next() {
  while (taken_ == batch_.records.size()) {
    std::optional<Chunk> chunk = chunks_.next();
    if (!chunk) return std::nullopt;
    batch_ = std::move(*chunk).parse();
    taken_ = 0;
    number_(batch_);
    if (batch_.holds_games) {
      throw Error(batch_.source + " holds games, not positions: `gridmate label` gives their FENs");
    }
  }
  const std::size_t row = taken_++;
  const Record& record = batch_.records[row];
  return PositionRecord{batch_.source,
                        batch_.first_index + row,
                        batch_.first_line + record.line,
                        record.error.empty() ? batch_.positions[record.item] : Position{},
                        record.error,
                        record.warning,
                        record.operations};
}

}  // namespace gridmate::formats
