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

}  // namespace

RecordBatch parse_fens(const Fens& fens, std::size_t begin, std::size_t end,
                       const ReadOptions& options) {
  RecordBatch batch{.source = std::string(kFensSource)};
  batch.tags.assign(options.tags.size(), Column(Type::kText));
  batch.records.reserve(end - begin);
  batch.positions.reserve(end - begin);
  for (std::size_t index = begin; index < end; ++index) {
    const std::optional<std::string_view> text = fens.at(index);
    const std::uint32_t line = batch.line_count++;
    if (std::optional<Diagnostic> flaw = flaw_of(text)) {
      batch.add_error(std::move(*flaw), line);
    } else {
      batch.add_epd(content_of(text.value_or("")), line, options);
    }
  }
  return batch;
}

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

TextChunks::TextChunks(const Fens& texts, const ReadOptions& options, ChunkBytes bytes)
    : texts_(texts),
      format_(are_games(texts)
                  ? std::make_shared<TableFormat>(layout_of_moves_alone(options), options)
                  : std::make_shared<EpdCells>(options)),
      tag_count_(options.tags.size()),
      bytes_(bytes.of(format_->holds_games())) {}

std::optional<Chunk> TextChunks::next() {
  if (taken_ == texts_.size()) return std::nullopt;
  const bool games = format_->holds_games();
  Chunk chunk{.source = make_table_source(games ? "games" : std::string(kFensSource), nullptr),
              .format = format_,
              .offset = taken_,
              .tag_count = tag_count_};
  const std::size_t first = taken_;
  while (taken_ < texts_.size() && chunk.size <= bytes_) {
    const std::size_t size =
        texts_.at(taken_++).value_or("").size() + format_->layout().slots.size();
    chunk.size += std::max(size, games ? plain::kShortGame : plain::kShortLine);
  }
  chunk.gather = [&texts = texts_, format = format_, first, end = taken_] {
    Cells rows = format->empty_cells();
    for (std::size_t index = first; index < end; ++index) {
      format->holds_games() ? rows.add_moves(texts.at(index), index - first)
                            : add_epd(rows, texts.at(index), index - first);
    }
    return rows;
  };
  return chunk;
}

double TextChunks::share_read() const {
  return static_cast<double>(taken_) / static_cast<double>(texts_.size());
}

ParsedFen parse_position(std::string_view text, bool chess960) {
  if (text == "startpos") return {start_position(chess960)};
  if (std::optional<Diagnostic> flaw = flaw_of(text)) return {.errors = {std::move(*flaw)}};
  return parse_fen(content_of(text), chess960);
}

}  // namespace gridmate::formats
