#include "host/jobs/stream/streamer.hpp"

#include <algorithm>

#include "core/text/safety.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::jobs {
namespace {

/// Launches cost little beside this much text, and some dozens of them fit any card.
constexpr std::size_t kDeviceChunkBytes = std::size_t{4} << 20;

/// More threads than this would only hold more pinned memory.
constexpr std::size_t kMostActiveWithDevice = 32;

}  // namespace

Streamer::Streamer(Backend& backend, std::optional<StreamPlan> plan, const formats::Schema& schema,
                   formats::TableWriter& writer)
    : schema_(schema),
      writer_(writer),
      engine_(plan ? backend.stream_engine() : nullptr),
      // Enough that no thread waits for a slow neighbour, and few enough to keep memory small.
      most_active_(2 * cpu::thread_count() + 2) {
  if (!plan || !engine_) return;
  plan_ = std::move(*plan);
  const formats::LineOutput* lines = writer.lines();
  if (lines != nullptr) plan_.separator = lines->encoder().separator();
  for (std::size_t column = 0; column < schema.size(); ++column) {
    plan_.columns[column].type = schema[column].type;
    if (lines != nullptr) plan_.columns[column].lead = lines->encoder().lead(column);
  }

  const StreamEngine::Capacity capacity = engine_->capacity(plan_);
  busy_ = capacity.batches;
  most_active_ = std::min(most_active_, kMostActiveWithDevice);
  const std::size_t share = capacity.bytes / (busy_ + most_active_);
  // A chunk runs on to the end of a record. No record on a device may be too long for the host.
  most_bytes_ = std::min(share, formats::kMaxRecordBytes - 1);
  chunk_bytes_ = std::clamp<std::size_t>(share / 2, 1,
                                         kDeviceChunkBytes / (plan_.per_ply ? kPerPlyGrowth : 1));
}

void Streamer::send(StreamWork& work) const {
  if (!work.chunk) return;
  const formats::Chunk& chunk = *work.chunk;
  std::optional<Syntax> syntax = chunk.format->syntax();
  if (!syntax || chunk.lines_only || chunk.cut_short || chunk.size > most_bytes_ ||
      chunk.source->name().size() > plain::kLongestText ||
      !is_printable_utf8(chunk.source->name())) {
    return;
  }
  const formats::LineOutput* lines = writer_.lines();
  work.on_device =
      std::make_unique<DeviceChunk>(std::move(*work.chunk), std::move(*syntax), plan_,
                                    lines != nullptr ? &lines->encoder() : nullptr, *engine_);
}

void Streamer::read(StreamWork& work) {
  work.records = work.on_device ? work.on_device->read_declined()
                 : work.chunk   ? std::move(*work.chunk).parse()
                                : std::exchange(work.make, {})();
  work.chunk.reset();
}

void Streamer::number(StreamWork& work) {
  formats::RecordBatch& batch = work.records;
  const std::size_t count = work.on_device ? work.on_device->record_count() : batch.records.size();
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

}  // namespace gridmate::jobs
