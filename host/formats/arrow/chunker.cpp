#include "host/formats/arrow/chunker.hpp"

#include <deque>

#include "host/formats/arrow/file.hpp"
#include "host/formats/arrow/values.hpp"
#include "host/formats/idle_tasks.hpp"
#include "host/formats/packed/reader.hpp"
#include "host/formats/records/chunks.hpp"
#include "host/formats/text.hpp"
#include "host/system/limits.hpp"

namespace gridmate::formats {
namespace {

constexpr std::int64_t kSampleRows = 1024;
constexpr std::size_t kMostSampleBytes = 256 << 10;

constexpr std::size_t kStretchesInAChunk = 4;

/// What may be decoded ahead for each thread. The size of a chunk follows the job's memory.
constexpr std::size_t kChunksAhead = 8;
constexpr std::size_t kPiecesAhead = 2;

using WriterFor = std::function<WriteValue(const ArrowSchema&)>;

/// How the cells of a row come from the columns of a table.
struct Projection {
  std::shared_ptr<const ArrowTable> table;
  WriterFor writer_for;
  decltype(ReadOptions::may_want_group) may_want_group;
  std::vector<int> columns;
  std::vector<std::optional<std::size_t>> places;  ///< of each slot's column among those
};

/// A decoded piece, with what writes each of its columns, unless that has only nulls.
struct WritableBlock {
  ArrowBlock block;
  std::vector<WriteValue> writers;
};

/// Rows of one block whose text is a small share of a chunk, or else one row.
struct RowStretch {
  std::shared_ptr<const WritableBlock> of;
  std::int64_t first = 0;
  std::int64_t size = 0;
  std::size_t bytes = 0;
};

std::deque<RowStretch> cut_into_stretches(ArrowBlock block, const WriterFor& writer_for,
                                          std::size_t most_bytes) {
  const auto whole = std::make_shared<WritableBlock>(WritableBlock{std::move(block)});
  const ArrowBlock& rows = whole->block;
  std::vector<std::pair<MeasureValue, const ArrowArray*>> measurers;
  for (std::size_t column = 0; column < rows.types.size(); ++column) {
    const ArrowArray* const values = rows.columns[column];
    const bool has_values = values->null_count != values->length;
    whole->writers.push_back(has_values ? writer_for(*rows.types[column]) : nullptr);
    if (has_values) measurers.emplace_back(measurer_for(*rows.types[column]), values);
  }
  std::deque<RowStretch> stretches;
  for (std::int64_t row = rows.first; row < rows.first + rows.size; ++row) {
    std::size_t bytes = rows.types.size() * plain::kRoles;
    for (const auto& [measure, values] : measurers) bytes += measure(*values, row);
    if (stretches.empty() || stretches.back().bytes + bytes > most_bytes)
      stretches.push_back({whole, row});
    ++stretches.back().size;
    stretches.back().bytes += bytes;
  }
  return stretches;
}

/// Has idle threads decode the pieces of a column stream before they are wanted.
class ColumnStreamReader {
 public:
  ColumnStreamReader(ColumnStream column_stream, const WriterFor& writer_for,
                     std::size_t chunk_bytes, IdleTasks& idle_tasks)
      : column_stream_(std::move(column_stream)),
        writer_for_(writer_for),
        chunk_bytes_(chunk_bytes),
        idle_tasks_(idle_tasks) {}

  /// Null at the end.
  const RowStretch* peek() {
    while (stretches_.empty()) {
      look_ahead();
      if (ahead_.empty() && failure_) std::rethrow_exception(failure_);
      if (ahead_.empty()) return nullptr;
      auto [bytes, decoded] = std::move(ahead_.front());
      ahead_.pop_front();
      bytes_ahead_ -= bytes;
      stretches_ = idle_tasks_.take(decoded);
    }
    return &stretches_.front();
  }

  /// No more than peek() has shown.
  RowStretch take(std::int64_t rows) {
    RowStretch& rest = stretches_.front();
    RowStretch taken{rest.of, rest.first, rows, rest.bytes * rows / rest.size};
    rest.first += rows;
    rest.bytes -= taken.bytes;
    if ((rest.size -= rows) == 0) stretches_.pop_front();
    return taken;
  }

 private:
  void look_ahead() {
    const std::size_t helpers = system::thread_count() - 1;
    try {
      while (column_stream_ && ahead_.size() <= kPiecesAhead * helpers &&
             bytes_ahead_ <= kChunksAhead * helpers * chunk_bytes_) {
        std::optional<ArrowPiece> piece = column_stream_();
        if (!piece) return void(column_stream_ = nullptr);
        bytes_ahead_ += piece->bytes;
        ahead_.emplace_back(
            piece->bytes, idle_tasks_.add([decode = std::move(piece->decode),
                                           writer_for = writer_for_, bytes = chunk_bytes_] {
              return cut_into_stretches(decode(), writer_for, bytes / kStretchesInAChunk);
            }));
      }
    } catch (const Error&) {
      failure_ = std::current_exception();  // the rows before the damage come first
      column_stream_ = nullptr;
    }
  }

  ColumnStream column_stream_;
  const WriterFor& writer_for_;
  std::size_t chunk_bytes_;
  IdleTasks& idle_tasks_;
  std::deque<std::pair<std::size_t, std::future<std::deque<RowStretch>>>> ahead_;
  std::size_t bytes_ahead_ = 0;
  std::deque<RowStretch> stretches_;
  std::exception_ptr failure_;
};

/// The same rows of each column stream.
using RowsOfAll = std::vector<RowStretch>;

Cells cells_of_rows(const std::vector<RowsOfAll>& all, std::size_t bytes,
                    const Projection& projection, const TableFormat& format) {
  Cells cells = format.empty_cells();
  cells.text->room(bytes);
  for (const RowsOfAll& rows : all) {
    std::vector<std::pair<const RowStretch*, std::size_t>> columns;
    for (const RowStretch& stretch : rows) {
      for (std::size_t column = 0; column < stretch.of->writers.size(); ++column)
        columns.emplace_back(&stretch, column);
    }
    for (std::int64_t row = 0; row < rows[0].size; ++row) {
      format.add_row(cells, cells.lines.back(), [&](std::size_t slot, ByteBuffer& out) {
        const std::optional<std::size_t> place = projection.places[slot];
        if (!place) return false;
        const auto [stretch, column] = columns[*place];
        const auto& [block, writers] = *stretch->of;
        return writers[column] &&
               writers[column](*block.columns[column], stretch->first + row, out);
      });
    }
  }
  return cells;
}

/// Nothing unless the values are ordered as their text is, or are whole numbers.
std::optional<TagRange> range_of_tag(const Projection& projection, std::size_t group,
                                     std::size_t tag) {
  const std::optional<std::size_t> place = projection.places[plain::kRoles + tag];
  if (!place) return TagRange{};
  const auto known = projection.table->statistics(group, projection.columns[*place]);
  if (!known || !known->ends) return std::nullopt;
  const ArrowBlock& ends = *known->ends;
  if (ends.size == 0) return TagRange{};
  const std::string_view type = ends.types[0]->format;
  const bool is_number = type == "l" || type == "i";
  if (!is_number && type != "u" && type != "tdD" && type != "ttu") return std::nullopt;
  const auto text_at = [&, write = projection.writer_for(*ends.types[0])](std::int64_t row) {
    ByteBuffer text;
    write(*ends.columns[0], row, text);
    return std::string(text.view());
  };
  return TagRange{known->has_nulls, std::pair(text_at(0), text_at(1)), is_number};
}

/// The rows of a group, if none of them can be wanted, or else 0.
std::uint32_t rows_to_pass_over(const Projection& projection, std::size_t group) {
  if (!projection.may_want_group) return 0;
  const auto known = projection.table->statistics(group, projection.columns[0]);
  if (!known || known->rows < 0 || known->rows > INT32_MAX) return 0;
  const bool is_wanted = projection.may_want_group(
      [&](std::size_t tag) { return range_of_tag(projection, group, tag); });
  return is_wanted ? 0 : static_cast<std::uint32_t>(known->rows);
}

/// Only picks the rows of each chunk. Whoever parses it makes their text.
class ArrowChunker final : public ChunkSource {
 public:
  ArrowChunker(Chunk blank, std::shared_ptr<const Projection> projection, Extent extent,
               std::size_t chunk_bytes)
      : blank_(std::move(blank)), projection_(std::move(projection)), chunk_bytes_(chunk_bytes) {
    const ArrowTable& table = *projection_->table;
    for (std::size_t group = 0; group < table.group_count(); ++group) {
      const auto offset =
          offset_of_group(group, table.group_count(), blank_.source->plain_size().value_or(0));
      groups_.first += offset < extent.begin;
      groups_.end += offset < extent.end;
    }
  }

  std::optional<Chunk> next() override {
    const auto rows = std::make_shared<std::vector<RowsOfAll>>();
    Chunk chunk = blank_;
    try {
      while (!failure_ && chunk.format->as_table()->weight(chunk.size) < chunk_bytes_) {
        if (take_rows(*rows)) {
          for (const RowStretch& stretch : rows->back()) chunk.size += stretch.bytes;
        } else if (!rows->empty() || groups_.first == groups_.end) {
          break;
        } else if ((chunk.passed_over = open_groups()) > 0) {
          return chunk;
        }
      }
    } catch (const Error& error) {
      failure_ = diagnostic_of(error).at({blank_.source->name()});
    }
    if (rows->empty() && failure_) throw Failure(*failure_);
    if (rows->empty()) return std::nullopt;
    chunk.gather = [rows, bytes = chunk.size, projection = projection_, format = chunk.format] {
      return cells_of_rows(*rows, bytes, *projection, *format->as_table());
    };
    blank_.offset += chunk.size;
    return chunk;
  }

 private:
  /// Starts on the groups up to the next that is not wanted. If that is the first, gives its rows.
  std::uint32_t open_groups() {
    const std::size_t first = groups_.first++;
    if (const std::uint32_t rows = rows_to_pass_over(*projection_, first)) return rows;
    while (groups_.first < groups_.end && rows_to_pass_over(*projection_, groups_.first) == 0)
      ++groups_.first;
    column_streams_.clear();
    for (ColumnStream& stream :
         projection_->table->read({first, groups_.first}, projection_->columns))
      column_streams_.emplace_back(std::move(stream), projection_->writer_for, chunk_bytes_,
                                   idle_tasks_);
    return 0;
  }

  bool take_rows(std::vector<RowsOfAll>& rows) {
    if (column_streams_.empty()) return false;
    std::int64_t count = INT64_MAX;
    for (ColumnStreamReader& column_stream : column_streams_) {
      const RowStretch* const next = column_stream.peek();
      if (next == nullptr) return false;
      count = std::min(count, next->size);
    }
    RowsOfAll& taken = rows.emplace_back();
    for (ColumnStreamReader& column_stream : column_streams_)
      taken.push_back(column_stream.take(count));
    return true;
  }

  Chunk blank_;
  std::shared_ptr<const Projection> projection_;
  std::size_t chunk_bytes_;
  GroupRange groups_;  ///< those that are not open yet
  std::deque<ColumnStreamReader> column_streams_;
  std::optional<Diagnostic> failure_;
  IdleTasks idle_tasks_{"decode"};
};

std::vector<std::string> first_values(const ArrowTable& table, int column) {
  std::vector<std::string> values;
  if (!writer_for(*table.schema().children[column])) return values;
  const ArrowBlock block = table.sample(column);
  const WriteValue write = block.size > 0 ? writer_for(*block.types[0]) : nullptr;
  ByteBuffer text;
  for (std::int64_t row = 0;
       row < std::min(block.size, kSampleRows) && text.size() < kMostSampleBytes; ++row) {
    const std::size_t start = text.size();
    write(*block.columns[0], block.first + row, text);
    values.emplace_back(text.view().substr(start));
  }
  return values;
}

void add_columns(Projection& projection, const TableLayout& layout) {
  const ArrowSchema& schema = projection.table->schema();
  projection.places.resize(layout.slots.size());
  for (int column = 0; column < schema.n_children; ++column) {
    const ArrowSchema& type = *schema.children[column];
    const std::size_t place = projection.columns.size();
    for (std::size_t slot = 0; slot < layout.slots.size(); ++slot) {
      if (layout.slots[slot].column != column) continue;
      projection.places[slot] = place;
      if (!projection.writer_for(type)) {
        throw Error(
            "the column " + excerpt(layout.slots[slot].name) + " has the Arrow type " +
            excerpt(type.format) +
            (layout.is_packed ? ", which does not suit packed games" : ", which has no text"));
      }
      projection.columns.resize(place + 1, column);
    }
  }
}

}  // namespace

Recognition recognise_arrow(const std::shared_ptr<const ArrowTable>& table, const Extent* extent,
                            const ReadOptions& options) {
  std::vector<std::string> names;
  for (const ArrowSchema* column : std::span(table->schema().children, table->schema().n_children))
    names.emplace_back(column->name != nullptr ? column->name : "");
  const auto projection = std::make_shared<Projection>(Projection{table, writer_for});
  const Metadata metadata = metadata_of(table->schema());
  std::unique_ptr<TableFormat> format = PackedFormat::recognise(metadata, names, options);
  if (format) {
    projection->writer_for = std::bind_front(PackedFormat::writer_for, metadata);
    projection->may_want_group = options.may_want_group;
  } else {
    const auto layout = choose_layout(
        names, [&](std::size_t column) { return first_values(*table, static_cast<int>(column)); },
        options);
    if (!layout) throw Failure(why_no_layout(names, options));
    format = std::make_unique<TableFormat>(*layout, options);
  }
  add_columns(*projection, format->layout());
  return {.format = std::move(format),
          .column_names = names,
          .make_chunker = [projection, wanted = extent != nullptr ? *extent : Extent{}](
                              Chunk blank, const ChunkSource::Read& /*read*/, std::size_t bytes) {
            return std::make_unique<ArrowChunker>(std::move(blank), projection, wanted, bytes);
          }};
}

}  // namespace gridmate::formats
