#pragma once

// What the readers make of any input: games or positions, and where each came from.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostic.hpp"
#include "core/rules/game_notes.hpp"
#include "core/rules/labels.hpp"
#include "host/formats/input.hpp"
#include "host/formats/table.hpp"
#include "host/system/byte_buffer.hpp"

namespace gridmate::formats {

/// A game or a line that is longer than this gets an error.
inline constexpr std::size_t kMaxRecordBytes = std::size_t{8} << 20;

/// The values of one tag in a row group, by the file's statistics.
struct TagRange {
  bool has_nulls = true;
  std::optional<std::pair<std::string, std::string>> ends;  ///< the least and the greatest, if any
  bool is_number = false;  ///< all are whole numbers and ordered so, and else by their bytes
};

struct ReadOptions {
  bool chess960 = false;
  std::string fen_column;         ///< a name, or a number from 1; empty to find it
  std::string moves_column;       ///< likewise
  bool wants_positions = false;   ///< to count from: not games, and as parse_root() reads them
  std::vector<std::string> tags;  ///< the PGN tags, EPD operations or fields to keep
  bool annotations = false;       ///< read clocks and evaluations from comments

  /// Columns to keep as RecordBatch::cells, from tables that state counts.
  std::vector<std::string> cells{};
  bool all_cells = false;  ///< in place of those: see Chunker::column_names()

  /// If it says false of the `tags` of a plain game, as they are written, the scanner may pass over
  /// the moves. That record then has neither an item nor an error.
  std::function<bool(std::span<const std::optional<std::string_view>>)> may_want_game{};

  /// Likewise for a row group of packed games. It may ask for the range of each of the `tags`.
  using RangeOf = std::function<std::optional<TagRange>(std::size_t tag)>;
  std::function<bool(const RangeOf&)> may_want_group{};

  bool lists_tags = false;          ///< fill RecordBatch::all_tags; a table also needs `all_cells`
  bool whole_packed_games = false;  ///< of those, list the tags and read the annotations
};

/// Its views point into the text of its batch.
struct Record {
  static constexpr std::uint32_t kNoItem = ~std::uint32_t{0};

  std::uint32_t item = kNoItem;  ///< its place among the batch's games or positions
  std::uint32_t offset = 0;      ///< where it starts in the batch's text
  std::uint32_t size = 0;        ///< of a game's text
  std::uint32_t line = 0;        ///< the lines before it in the batch's text
  std::uint32_t error_line = 0;  ///< likewise, for the place of a game's error
  std::uint32_t left_out = 0;    ///< the records before it in the text that its batch does not hold
  bool needs_chess960 = false;   ///< see ParsedFen
  bool is_plain = false;         ///< the plain scanner has read this game
  Diagnostics errors;            ///< one at most. These have no place, since their row shows it
  Diagnostics warnings;
  std::string_view operations;  ///< what follows a position on its line: see core/text/epd.hpp
};

/// The records of one chunk of one source.
struct RecordBatch {
  static constexpr int kNoGame = -1;

  struct ListedTag {
    std::uint32_t record;
    std::string_view name;
    std::string_view value;  ///< from PGN, with its escapes
  };

  std::string source;
  std::string_view text;  ///< ByteBuffer::kPadding bytes after it may be read
  std::vector<std::shared_ptr<const void>> storage;  ///< of its views, unless borrowed
  bool holds_games = false;
  bool is_in_cells = false;  ///< then the lines of its text are not those of the source
  bool is_packed = false;    ///< then its moves are not written in it
  std::uint32_t passed_over =
      0;  ///< the games of a row group that was not read, in place of records
  std::optional<Preceding> opens_source{};  ///< if no batch of its source comes before it
  bool plain_first =
      true;  ///< whether the plain scanner is tried. The records are the same without
  std::uint32_t line_count = 0;
  std::uint64_t first_index = 1;  ///< these two are right once Numbering has seen the batch
  std::uint64_t first_line = 1;

  std::vector<Record> records;
  std::vector<Column> tags;         ///< for each of ReadOptions::tags, a value a record
  std::uint64_t tags_in_table = 0;  ///< a bit for each of the first 64 that is a table's column
  std::vector<ListedTag> all_tags;  ///< one that is read twice is listed twice

  /// For each record up to the last that has any: see ReadOptions::cells. A null is empty.
  std::vector<std::vector<std::string>> cells;

  std::vector<Position> positions;
  Games games;
  std::vector<Statement> statements;        ///< one a game
  std::vector<std::uint32_t> move_offsets;  ///< where each token is written in the text
  std::vector<Annotation> annotations;      ///< one a token, if asked for

  std::size_t record_count() const { return records.size() + passed_over; }

  std::uint64_t index_of(std::size_t record) const {
    return first_index + record + records[record].left_out;
  }

  /// Adds the record of a FEN or EPD text, which its row may say is `chess960`.
  Record& add_position(std::string_view fen, std::uint32_t line, const ReadOptions& options,
                       bool chess960 = false);

  /// The same, with the operations that `options` asks for as its tags.
  void add_epd(std::string_view epd, std::uint32_t line, const ReadOptions& options);

  std::span<const std::string> cells_of(std::size_t record) const {
    return record < cells.size() ? cells[record] : std::span<const std::string>();
  }

  /// Leaves the game of each record with at most so many `plies`, or takes it out for kNoGame.
  void shorten_games(std::span<const int> plies);

  /// Of the record that comes next.
  void list_tag(std::string_view name, std::string_view value) {
    all_tags.push_back({static_cast<std::uint32_t>(records.size()), name, value});
  }

  /// Adds a record that has nothing but an error, and no tags.
  void add_error(Diagnostic error, std::uint32_t line);
};

/// Numbers the records and lines of batches, which it must see in order.
class Numbering {
 public:
  struct Place {
    std::uint64_t index = 1;
    std::uint64_t line = 1;
  };

  /// Where the next text starts, which has this many records and lines.
  Place next(std::optional<Preceding> opens_source, std::uint64_t records, std::uint64_t lines) {
    const Place first =
        opens_source ? Place{opens_source->records + 1, opens_source->lines + 1} : next_;
    next_ = {first.index + records, first.line + lines};
    return first;
  }

  void operator()(RecordBatch& batch) {
    const Place first = next(batch.opens_source, batch.record_count(), batch.line_count);
    batch.first_index = first.index;
    batch.first_line = first.line;
  }

 private:
  Place next_;
};

/// Of a view that has no data() if it is null.
inline std::optional<std::string_view> value_of(std::string_view cell) {
  return cell.data() != nullptr ? std::optional(cell) : std::nullopt;
}

inline void append_tag(Column& tag, std::optional<std::string_view> value) {
  if (value) {
    tag.append_text(*value);
  } else {
    tag.append_null();
  }
}

/// A value as PGN and EPD write it, without its escapes.
std::string unescaped(std::string_view value);
void append_escaped_tag(Column& tag, std::optional<std::string_view> value);

Phrase absent_tag_warning(std::string_view name);

/// The error of a record that is longer than kMaxRecordBytes.
Diagnostic too_long_error();

}  // namespace gridmate::formats
