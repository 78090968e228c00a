#include "host/stream/streamer.hpp"

#include <algorithm>

#include "core/text/safety.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::jobs {
namespace {

/// Less text is not worth the launches, however little memory the host has.
constexpr std::size_t kLeastDeviceChunk = std::size_t{16} << 10;

/// More threads than this would only hold more pinned memory.
constexpr std::size_t kMostActiveWithDevice = 32;

/// Its records, labels and rows take about this many times the memory of a text on the host, and
/// a row for every ply that many times more.
constexpr std::size_t kGrowth = 16;
constexpr std::size_t kPerPlyGrowth = 8;

/// The memory of one piece of work.
constexpr std::size_t kLeastWorkBytes = std::size_t{128} << 10;
constexpr std::size_t kMostWorkBytes = std::size_t{64} << 20;

std::size_t tag_bytes_of_all_plies(const formats::RecordBatch& batch) {
  std::size_t bytes = 0;
  for (std::size_t record = 0; batch.holds_games && record < batch.records.size(); ++record) {
    const std::uint32_t game = batch.records[record].item;
    if (game != formats::Record::kNoItem)
      bytes += tag_bytes(batch, record) * batch.games.moves(game).size();
  }
  return bytes;
}

}  // namespace

std::size_t tag_bytes(const formats::RecordBatch& batch, std::size_t record) {
  std::size_t bytes = 0;
  for (const formats::Column& tag : batch.tags) bytes += tag.text_at(record).size();
  return bytes;
}

Streamer::Streamer(Backend& backend, StreamPlan plan, const formats::Schema& schema,
                   formats::TableWriter& writer, std::size_t memory, std::size_t for_frames)
    : schema_(schema),
      writer_(writer),
      plan_(std::move(plan)),
      engine_(plan_.stays_on_host ? nullptr : backend.stream_engine()),
      // Enough that no thread waits for a slow neighbour, and few enough to keep memory small.
      most_active_(
          std::clamp<std::size_t>(memory / kLeastWorkBytes, 1, 2 * cpu::thread_count() + 2)),
      work_bytes_(std::clamp(memory / most_active_, kLeastWorkBytes, kMostWorkBytes)),
      buffers_(for_frames) {
  if (!engine_) return;
  const formats::LineOutput* lines = plan_.holds_rows_back ? nullptr : writer.lines();
  if (lines != nullptr) plan_.separator = lines->encoder().separator();
  for (std::size_t column = 0; column < plan_.columns.size(); ++column) {
    plan_.columns[column].type = schema[column].type;
    if (lines != nullptr) plan_.columns[column].key = lines->encoder().key(column);
  }
  busy_ = engine_->capacity(plan_, true).chunks;
  most_active_ = std::min({most_active_, cpu::thread_count() + 1, kMostActiveWithDevice});
  of_games_ = device_sizes(true, memory);
  of_positions_ = device_sizes(false, memory);
  buffers_ =
      formats::Buffers(for_frames, std::bind_front(&StreamEngine::host_memory, engine_.get()));
}

Streamer::DeviceSizes Streamer::device_sizes(bool of_games, std::size_t memory) const {
  const StreamEngine::Capacity capacity = engine_->capacity(plan_, of_games);
  const std::size_t chunks = busy_ + most_active_;
  const std::size_t on_host = std::max(memory / capacity.host_growth / chunks, kLeastDeviceChunk);
  const std::size_t most = capacity.bytes / chunks;
  // A chunk runs on to the end of a record.
  return {std::max<std::size_t>(1, std::min({capacity.chunk_bytes, on_host, most / 4 * 3})), most};
}

formats::ChunkBytes Streamer::chunk_bytes(std::size_t usual) const {
  if (has_device()) return {of_games_.usual, of_positions_.usual};
  return std::min(usual, work_bytes_ / kGrowth) / (plan_.per_ply ? kPerPlyGrowth : 1);
}

void Streamer::send(StreamWork& work) const {
  if (!work.chunk) return;
  formats::Chunk& chunk = *work.chunk;
  std::optional<Syntax> syntax = chunk.format->syntax();
  if (!syntax || chunk.lines_only || chunk.cut_short || chunk.passed_over > 0 ||
      chunk.source->name().size() > plain::kLongestText ||
      !is_printable_utf8(chunk.source->name())) {
    return;
  }
  const bool of_games = plain::holds_games(syntax->kind);
  // It may be a table of plies, whose stored moves only the host reads.
  if (plan_.rules.samples != Samples::kNone && !of_games && chunk.format->as_table()) return;
  const std::size_t most_bytes = (of_games ? of_games_ : of_positions_).most;
  if (chunk.size > most_bytes) return;
  chunk.buffers = buffers_;
  std::optional<formats::Cells> cells;
  if (plain::is_in_cells(syntax->kind)) {
    cells = chunk.take_cells();
    const std::size_t rows = cells->row_count();
    const std::size_t least_bytes = rows * (of_games ? plain::kShortGame : plain::kShortLine);
    if (rows == 0 ||
        std::max(chunk.format->as_table()->weight(cells->text->size()), least_bytes) > most_bytes) {
      chunk.gather = [kept = std::move(*cells)] { return kept; };
      return;
    }
  }
  work.on_device = std::make_unique<DeviceChunk>(
      std::move(chunk), std::move(cells), std::move(*syntax), plan_,
      plan_.separator ? &writer_.lines()->encoder() : nullptr, *engine_);
}

void Streamer::read(StreamWork& work) const {
  if (work.on_device) {
    work.chunk.reset();
    work.records = work.on_device->read_declined();
    // Rows that go into a device's gaps cannot be made in turns.
    if (!plan_.per_ply || tag_bytes_of_all_plies(work.records) <= row_bytes()) return;
    work.chunk = std::exchange(work.on_device, nullptr)->take_back();
  }
  work.records = work.chunk ? std::move(*work.chunk).parse() : formats::RecordBatch{};
  work.chunk.reset();
}

void Streamer::number(StreamWork& work) {
  formats::RecordBatch& batch = work.records;
  const std::size_t count = work.on_device ? work.on_device->record_count() : batch.record_count();
  work.first = numbering_.next(batch.opens_source, count, batch.line_count);
  batch.first_index = work.first.index;
  batch.first_line = work.first.line;
}

void Streamer::encode(StreamWork& work) const {
  if (!work.on_device) {
    work.row_count = work.rows.table.row_count();
    work.encoded = writer_.encode(work.rows.table);
    return;
  }
  work.row_count = work.on_device->row_count();
  const formats::LineOutput* lines = writer_.lines();
  work.encoded = lines != nullptr ? lines->pack(work.on_device->lines())
                                  : writer_.encode(work.on_device->table(schema_));
}

void Streamer::write(StreamWork& work) const {
  if (!work.rows_in_turns) return writer_.write(std::move(work.encoded));
  work.rows_in_turns([&](const formats::Table& table) {
    work.row_count += table.row_count();
    writer_.append(table);
  });
}

}  // namespace gridmate::jobs
