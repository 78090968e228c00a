#include "host/formats/arrow/chunker.hpp"

#include <deque>

#include "host/formats/arrow/file.hpp"
#include "host/formats/arrow/values.hpp"
#include "host/formats/idle_tasks.hpp"
#include "host/formats/records/chunks.hpp"
#include "host/formats/tables/table_format.hpp"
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

/// How the cells of a row come from the columns of a table.
struct Projection {
  std::shared_ptr<const ArrowTable> table;
  std::vector<int> columns;
  std::vector<std::optional<std::size_t>> places;  ///< of each slot's column among those
};

/// A decoded piece, with what writes each of its columns.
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

std::deque<RowStretch> cut_into_stretches(ArrowBlock block, std::size_t most_bytes) {
  const auto whole = std::make_shared<WritableBlock>(WritableBlock{std::move(block)});
  const ArrowBlock& rows = whole->block;
  std::vector<MeasureValue> measurers;
  for (const ArrowSchema* type : rows.types) {
    whole->writers.push_back(writer_for(*type));
    measurers.push_back(measurer_for(*type));
  }
  std::deque<RowStretch> stretches;
  for (std::int64_t row = rows.first; row < rows.first + rows.size; ++row) {
    std::size_t bytes = 0;
    for (std::size_t column = 0; column < measurers.size(); ++column)
      bytes += measurers[column](*rows.columns[column], row) + plain::kRoles;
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
  ColumnStreamReader(ColumnStream column_stream, std::size_t chunk_bytes, IdleTasks& idle_tasks)
      : column_stream_(std::move(column_stream)),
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
        ahead_.emplace_back(piece->bytes, idle_tasks_.add([decode = std::move(piece->decode),
                                                           bytes = chunk_bytes_] {
          return cut_into_stretches(decode(), bytes / kStretchesInAChunk);
        }));
      }
    } catch (const Error&) {
      failure_ = std::current_exception();  // the rows before the damage come first
      column_stream_ = nullptr;
    }
  }

  ColumnStream column_stream_;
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
        return writers[column](*block.columns[column], stretch->first + row, out);
      });
    }
  }
  return cells;
}

/// Only picks the rows of each chunk. Whoever parses it makes their text.
class ArrowChunker final : public ChunkSource {
 public:
  ArrowChunker(Chunk blank, std::shared_ptr<const Projection> projection, Extent extent,
               std::size_t chunk_bytes)
      : blank_(std::move(blank)), projection_(std::move(projection)), chunk_bytes_(chunk_bytes) {
    const ArrowTable& table = *projection_->table;
    GroupRange groups;
    for (std::size_t group = 0; group < table.group_count(); ++group) {
      const auto offset =
          offset_of_group(group, table.group_count(), blank_.source->plain_size().value_or(0));
      groups.first += offset < extent.begin;
      groups.end += offset < extent.end;
    }
    for (ColumnStream& column_stream : table.read(groups, projection_->columns))
      column_streams_.emplace_back(std::move(column_stream), chunk_bytes, idle_tasks_);
  }

  std::optional<Chunk> next() override {
    const auto rows = std::make_shared<std::vector<RowsOfAll>>();
    Chunk chunk = blank_;
    try {
      while (!failure_ && chunk.size < chunk_bytes_ && take_rows(*rows)) {
        for (const RowStretch& stretch : rows->back()) chunk.size += stretch.bytes;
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
  bool take_rows(std::vector<RowsOfAll>& rows) {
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

Projection project(const std::shared_ptr<const ArrowTable>& table, const TableLayout& layout) {
  const ArrowSchema& schema = table->schema();
  Projection projection{table};
  projection.places.resize(layout.slots.size());
  for (int column = 0; column < schema.n_children; ++column) {
    const ArrowSchema& type = *schema.children[column];
    const std::size_t place = projection.columns.size();
    for (std::size_t slot = 0; slot < layout.slots.size(); ++slot) {
      if (layout.slots[slot].column != column) continue;
      projection.places[slot] = place;
      if (!writer_for(type)) {
        throw Error("the column " + excerpt(layout.slots[slot].name) + " has the Arrow type " +
                    excerpt(type.format) + ", which has no text");
      }
      projection.columns.resize(place + 1, column);
    }
  }
  return projection;
}

}  // namespace

Recognition recognise_arrow(const std::shared_ptr<const ArrowTable>& table, const Extent* extent,
                            const ReadOptions& options) {
  std::vector<std::string> names;
  for (const ArrowSchema* column : std::span(table->schema().children, table->schema().n_children))
    names.emplace_back(column->name != nullptr ? column->name : "");
  const auto layout = choose_layout(
      names, [&](std::size_t column) { return first_values(*table, static_cast<int>(column)); },
      options);
  if (!layout) throw Failure(why_no_layout(names, options));
  return {.format = std::make_unique<TableFormat>(*layout, options),
          .column_names = names,
          .note = layout->note,
          .make_chunker = [projection = std::make_shared<const Projection>(project(table, *layout)),
                           wanted = extent != nullptr ? *extent : Extent{}](
                              Chunk blank, const ChunkSource::Read& /*read*/, std::size_t bytes) {
            return std::make_unique<ArrowChunker>(std::move(blank), projection, wanted, bytes);
          }};
}

}  // namespace gridmate::formats
