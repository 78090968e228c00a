#include "host/formats/arrow/chunker.hpp"

#include <tbb/task_arena.h>

#include <deque>
#include <mutex>

#include "core/allowed_threads.hpp"
#include "host/formats/arrow/file.hpp"
#include "host/formats/arrow/values.hpp"
#include "host/formats/excerpt.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/records/chunks.hpp"
#include "host/formats/tables/table_format.hpp"

namespace gridmate::formats {
namespace {

constexpr std::int64_t kSampleRows = 1024;
constexpr std::size_t kMostGroupsAhead = 16;
constexpr std::size_t kChunksAheadInAGroup = 64;  // the rest is decoded as it is read

/// How the cells of a row come from the columns of a table.
struct Projection {
  struct Slot {
    std::size_t place = 0;  ///< among `columns`
    WriteValue write;       ///< empty if the table has no such column
  };

  std::shared_ptr<const ArrowTable> table;
  std::vector<int> columns;
  std::vector<Slot> slots;
};

/// One group of rows, as the cells of chunks. Any thread may work ahead on it.
class RowGroup {
 public:
  RowGroup(std::shared_ptr<const Projection> projection, std::size_t number,
           std::size_t chunk_bytes)
      : projection_(std::move(projection)), number_(number), chunk_bytes_(chunk_bytes) {}

  /// Does nothing if another thread is at it.
  void work_ahead() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    while (lock && !is_wanted_ && ready_.size() < kChunksAheadInAGroup && make_chunk()) {
    }
  }

  std::optional<Cells> take() {
    is_wanted_ = true;
    const std::lock_guard lock(mutex_);
    if (ready_.empty() && !make_chunk()) {
      if (failure_) std::rethrow_exception(failure_);
      return std::nullopt;
    }
    Cells rows = std::move(ready_.front());
    ready_.pop_front();
    return rows;
  }

 private:
  bool make_chunk() {
    Cells rows(projection_->slots.size());
    try {
      rows.text->room(chunk_bytes_ + chunk_bytes_ / 8);
      while (rows.text->size() < chunk_bytes_ && has_a_row()) add_row(rows);
    } catch (...) {
      failure_ = std::current_exception();
      has_ended_ = true;
      return false;
    }
    if (rows.row_count() == 0) return false;
    ready_.push_back(std::move(rows));
    return true;
  }

  bool has_a_row() {
    while (!has_ended_ && block_.size == 0) {
      if (!next_block_) next_block_ = projection_->table->read(number_, projection_->columns);
      block_ = {};
      std::optional<ArrowBlock> block = next_block_();
      has_ended_ = !block;
      if (block) block_ = std::move(*block);
    }
    return !has_ended_;
  }

  void add_row(Cells& rows) {
    rows.add_row(rows.lines.back(), [&](std::size_t cell, ByteBuffer& out) {
      const auto& [place, write] = projection_->slots[cell];
      return write && write(*block_.columns[place], block_.first, out);
    });
    ++block_.first;
    --block_.size;
  }

  std::shared_ptr<const Projection> projection_;
  std::size_t number_;
  std::size_t chunk_bytes_;
  std::atomic<bool> is_wanted_ = false;
  std::mutex mutex_;
  ArrowTable::NextBlock next_block_;
  ArrowBlock block_;  ///< what is left of it
  bool has_ended_ = false;
  std::deque<Cells> ready_;
  std::exception_ptr failure_;
};

class ArrowChunker final : public ChunkSource {
 public:
  ArrowChunker(Chunk blank, std::shared_ptr<const Projection> projection, Extent extent,
               std::size_t chunk_bytes)
      : blank_(std::move(blank)), projection_(std::move(projection)), chunk_bytes_(chunk_bytes) {
    const std::size_t count = projection_->table->group_count();
    for (std::size_t group = 0; group < count; ++group) {
      const auto offset = offset_of_group(group, count, blank_.source->plain_size().value_or(0));
      next_group_ += offset < extent.begin;
      end_group_ += offset < extent.end;
    }
  }

  std::optional<Chunk> next() override {
    for (;; groups_.pop_front()) {
      open_groups();
      if (groups_.empty()) return std::nullopt;
      std::optional<Cells> rows = take();
      if (!rows) continue;
      Chunk chunk = blank_;
      chunk.size = rows->text->size();
      chunk.gather = [held = std::make_shared<Cells>(std::move(*rows))] { return *held; };
      blank_.offset += chunk.size;
      return chunk;
    }
  }

 private:
  /// Nothing waits for these tasks: if no thread is idle, the reader does the work itself.
  void open_groups() {
    while (next_group_ < end_group_ &&
           groups_.size() < std::min(allowed_threads(), kMostGroupsAhead)) {
      groups_.push_back(std::make_shared<RowGroup>(projection_, next_group_++, chunk_bytes_));
      if (groups_.size() == 1) continue;
      tbb::task_arena(tbb::task_arena::attach()).enqueue([offered = std::weak_ptr(groups_.back())] {
        if (const std::shared_ptr<RowGroup> group = offered.lock()) group->work_ahead();
      });
    }
  }

  std::optional<Cells> take() {
    try {
      return groups_.front()->take();
    } catch (const Error& error) {
      throw Failure(diagnostic_of(error).at({blank_.source->name()}));
    }
  }

  Chunk blank_;
  std::shared_ptr<const Projection> projection_;
  std::size_t chunk_bytes_;
  std::size_t next_group_ = 0;
  std::size_t end_group_ = 0;
  std::deque<std::shared_ptr<RowGroup>> groups_;
};

bool column_holds_fens(const ArrowTable& table, int column) {
  const ViewValue view = viewer_for(*table.schema().children[column]);
  const std::optional<ArrowBlock> block = view ? table.sample({column}) : std::nullopt;
  for (std::int64_t row = 0; block && row < std::min(block->size, kSampleRows); ++row) {
    if (resembles_fen(view(*block->columns[0], block->first + row).value_or(""))) return true;
  }
  return false;
}

Projection project(const std::shared_ptr<const ArrowTable>& table, const TableLayout& layout) {
  const ArrowSchema& schema = table->schema();
  Projection projection{table, {}, std::vector<Projection::Slot>(layout.slots.size())};
  for (int column = 0; column < schema.n_children; ++column) {
    const ArrowSchema& type = *schema.children[column];
    const std::size_t place = projection.columns.size();
    for (std::size_t slot = 0; slot < layout.slots.size(); ++slot) {
      if (layout.slots[slot].column != column) continue;
      projection.slots[slot] = {place, writer_for(type)};
      if (!projection.slots[slot].write) {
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
      names,
      [&](std::size_t column) { return column_holds_fens(*table, static_cast<int>(column)); },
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
