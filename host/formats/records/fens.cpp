#include "host/formats/records/fens.hpp"

#include "host/formats/records/lines.hpp"
#include "host/formats/tables/header.hpp"
#include "host/formats/tables/table_format.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {
namespace {

/// Why a text cannot be the one record that it stands for.
std::optional<Diagnostic> flaw_of(std::optional<std::string_view> text) {
  if (!text) return Diagnostic{"missing_fen", "the value is null, or no text"};
  if (text->size() > kMaxRecordBytes) return too_long_error();
  const std::string_view content = content_of(*text);
  if (content.empty()) return Diagnostic{"missing_fen", "the value is empty"};
  // The lines after the first would pass for EPD operations.
  if (content.find('\n') != std::string_view::npos)
    return Diagnostic{"bad_fen", "the text has several lines"};
  return std::nullopt;
}

/// Its rows have one cell, whose EPD operations are their tags.
class EpdCells final : public TableFormat {
 public:
  explicit EpdCells(const ReadOptions& options)
      : TableFormat({.slots = std::vector<TableLayout::Slot>(1)}, options) {}

  std::optional<Syntax> syntax() const override { return Syntax{plain::Kind::kEpdCells}; }

 private:
  void add_record(plain::CellRow row, std::uint32_t line, RecordBatch& batch) const override {
    batch.add_epd(row[plain::kFenCell], line, options());
  }
};

void add_epd(Cells& rows, std::optional<std::string_view> text, std::uint32_t line) {
  if (std::optional<Diagnostic> flaw = flaw_of(text)) return rows.add_error(std::move(*flaw), line);
  rows.add_row(line, [&](std::size_t /*cell*/, ByteBuffer& out) {
    out.append(content_of(text.value_or("")));
    return true;
  });
}

class TextChunks final : public ChunkSource {
 public:
  TextChunks(Chunk blank, const Fens& texts, std::size_t bytes)
      : blank_(std::move(blank)), texts_(texts), bytes_(bytes) {}

  std::optional<Chunk> next() override {
    if (taken_ == texts_.size()) return std::nullopt;
    const TableFormat& format = *blank_.format->as_table();
    const std::size_t least = format.holds_games() ? plain::kShortGame : plain::kShortLine;
    Chunk chunk = blank_;
    const std::size_t first = taken_;
    while (taken_ < texts_.size() && chunk.size <= bytes_) {
      const std::size_t size = texts_.at(taken_++).value_or("").size();
      chunk.size += std::max(size + format.layout().slots.size(), least);
    }
    // The chunk keeps its source and its format, and so what this refers to.
    chunk.gather = [&texts = texts_, &format, first, end = taken_] {
      Cells rows = format.empty_cells();
      for (std::size_t index = first; index < end; ++index) {
        format.holds_games() ? rows.add_moves(texts.at(index), index - first)
                             : add_epd(rows, texts.at(index), index - first);
      }
      return rows;
    };
    return chunk;
  }

 private:
  Chunk blank_;
  const Fens& texts_;
  std::size_t bytes_;
  std::size_t taken_ = 0;
};

}  // namespace

bool are_games(const Fens& texts) {
  constexpr std::size_t kSample = 1024;
  bool has_game = false;
  for (std::size_t index = 0; index < std::min(texts.size(), kSample); ++index) {
    const std::string_view text = content_of(texts.at(index).value_or(""));
    if (resembles_fen(text)) return false;
    has_game |= resembles_game(text);
  }
  return has_game;
}

Recognition recognise_texts(const Fens& texts, const ReadOptions& options) {
  return {
      .format = !options.wants_positions && are_games(texts)
                    ? std::make_unique<TableFormat>(layout_of_moves_alone(options), options)
                    : std::make_unique<EpdCells>(options),
      .make_chunker = [&texts](Chunk blank, const ChunkSource::Read& /*read*/, std::size_t bytes) {
        return std::make_unique<TextChunks>(std::move(blank), texts, bytes);
      }};
}

ParsedFen parse_position(std::string_view text, bool chess960) {
  if (text == "startpos") return {start_position(chess960)};
  if (std::optional<Diagnostic> flaw = flaw_of(text)) return {.errors = {std::move(*flaw)}};
  return parse_fen(content_of(text), chess960);
}

}  // namespace gridmate::formats
