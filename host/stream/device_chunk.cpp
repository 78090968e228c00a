#include "host/stream/device_chunk.hpp"

#include <algorithm>

#include "host/formats/pgn/pgn.hpp"
#include "host/formats/records/lines.hpp"
#include "host/formats/tables/table_format.hpp"

namespace gridmate::jobs {
namespace {

using formats::RecordBatch;

/// A table as lines.
struct Lines {
  Lines(const formats::RowEncoder& encoder, const formats::Table& table)
      : bytes(encoder.encode(table, &starts)) {}

  std::string_view of_rows(std::size_t first, std::size_t end) const {
    return bytes.view().substr(starts[first], starts[end] - starts[first]);
  }

  std::vector<std::size_t> starts;
  ByteBuffer bytes;
};

std::size_t rows_before(const HostRows& rows, std::size_t record) {
  return std::ranges::lower_bound(rows.records, record) - rows.records.begin();
}

}  // namespace

DeviceChunk::DeviceChunk(formats::Chunk chunk, std::optional<formats::Cells> cells, Syntax syntax,
                         const StreamPlan& plan, const formats::RowEncoder* encoder,
                         StreamEngine& engine)
    : chunk_(std::move(chunk)),
      cells_(std::move(cells)),
      syntax_(std::move(syntax)),
      plan_(plan),
      encoder_(encoder) {
  StreamOrder order{plan, syntax_, source()};
  if (cells_) {
    chunk_.text = chunk_.buffers.copy(cells_->text->view());
    order.cell_starts = cells_->starts;
    order.row_lines = cells_->lines;
  } else {
    chunk_.load();
    std::span<char>& text = chunk_.text.bytes;
    has_open_line_ = text.back() != '\n' && text.back() != '\r';
    if (text.back() != '\n') (text = {text.data(), text.size() + 1}).back() = '\n';
  }
  order.text = chunk_.text.bytes;
  text_ = chunk_.text.view();
  remote_ = engine.open(order);
}

RecordBatch DeviceChunk::empty_batch() const {
  RecordBatch batch = chunk_.empty_batch();
  batch.text = text_;
  batch.holds_games = holds_games();
  batch.first_index = placing_.first_index;
  batch.first_line = placing_.first_line;
  return batch;
}

/// What was declined may reach into the stretches after it, as an open comment or quote does. So a
/// gap goes on to a place where a record is sure to start.
std::uint32_t DeviceChunk::end_of_gap(std::uint32_t first) const {
  const std::span<const Stretch> stretches = scanned_.stretches;
  for (std::uint32_t end = first + 1;;) {
    while (end < scanned_.stretch_count && stretches[end].declined != 0) ++end;
    if (cells_) return end;
    const std::size_t boundary = chunk_.format->next_boundary(text_, stretches[end].offset - 1);
    if (boundary == stretches[end].offset) return end;
    while (stretches[end].offset < boundary) ++end;
  }
}

void DeviceChunk::read(RecordBatch& batch, std::uint32_t first, std::uint32_t end,
                       std::uint32_t records_before) const {
  const std::size_t held = batch.records.size();
  const std::uint32_t offset = scanned_.stretches[first].offset;
  if (cells_) {
    batch.line_count = 0;
    chunk_.format->as_table()->read(*cells_, first, end, batch);
  } else {
    chunk_.format->parse(batch, text_.substr(offset, scanned_.stretches[end].offset - offset));
  }
  for (formats::Record& record : std::span(batch.records).subspan(held)) {
    record.left_out = records_before - static_cast<std::uint32_t>(held);
  }
}

RecordBatch DeviceChunk::read_declined() {
  scanned_ = remote_->scanned();
  if (cells_ &&
      (scanned_.stretch_count != cells_->row_count() || line_count() != cells_->lines.back()))
    throw DeviceFault("the GPU has miscounted the rows of " + chunk_.source->name());
  RecordBatch batch = empty_batch();
  plain_count_ = scanned_.stretch_count;
  std::uint32_t in_gaps = 0;
  for (std::uint32_t first = 0; first + 1 < scanned_.stretches.size(); ++first) {
    if (scanned_.stretches[first].declined == 0) continue;
    const std::uint32_t end = end_of_gap(first);
    const auto records_before = [&] {
      return first - in_gaps + static_cast<std::uint32_t>(batch.records.size());
    };
    batch.line_count = scanned_.stretches[first].line;
    read(batch, first, end, records_before());
    placing_.gaps.push_back({first, end, records_before()});
    gap_ends_.push_back({batch.records.size()});
    in_gaps += end - first;
    first = end - 1;
  }
  plain_count_ = scanned_.stretch_count - in_gaps;
  record_count_ = plain_count_ + static_cast<std::uint32_t>(batch.records.size());
  batch.line_count = line_count();
  return batch;
}

formats::Chunk DeviceChunk::take_back() {
  if (cells_) {
    chunk_.gather = [cells = std::move(*cells_)] { return cells; };
  } else {
    chunk_.text.keep_first(chunk_.size);
  }
  return std::move(chunk_);
}

void DeviceChunk::start_labelling(formats::Numbering::Place first) {
  placing_.first_index = first.index;
  placing_.first_line = first.line;
  remote_->start_labelling(placing_);
}

void DeviceChunk::start_measuring(HostRows declined) {
  for (Ends& ends : gap_ends_) ends.row = rows_before(declined, ends.record);
  host_table_ = std::move(declined.table);
  if (encoder_ != nullptr) {
    Lines lines(*encoder_, host_table_);
    for (const Ends& ends : gap_ends_) holes_.push_back(lines.starts[ends.row]);
    host_lines_ = std::move(lines.bytes);
  }
  remote_->start_measuring(holes_);
}

void DeviceChunk::finish() {
  spelt_ = remote_->spelt();
  if (plan_.pgn_tags) spell_games();
  for (std::size_t gap = 0, filled = 0; gap < holes_.size(); filled = holes_[gap++]) {
    const std::uint64_t hole = spelt_.starts[placing_.gaps[gap].first];
    if (spelt_.starts[placing_.gaps[gap].end] - hole != holes_[gap] - filled)
      throw DeviceFault("the GPU has left the wrong room for the host's rows");
    std::copy_n(host_lines_.data() + filled, holes_[gap] - filled, spelt_.lines.data() + hole);
  }
}

/// The host has the text already, so it reads no more than the kept rows of a table.
void DeviceChunk::spell_games() {
  const std::span<const std::string> shown(plan_.tags.data(), plan_.pgn_tags.value_or(0));
  const auto game_at = [&](std::uint32_t stretch) {
    const std::uint32_t offset = scanned_.stretches[stretch].offset;
    if (syntax_.kind == plain::Kind::kPgn)
      return formats::plain_pgn(
          text_.substr(offset, scanned_.stretches[stretch + 1].offset - offset));
    RecordBatch batch = empty_batch();
    read(batch, stretch, stretch + 1, 0);
    if (batch.records.size() != 1 || !batch.records[0].errors.empty())
      throw DeviceFault("the GPU has accepted what is no record in " + source());
    return formats::to_pgn(batch, 0, holds_games() ? nullptr : batch.positions.data(), shown);
  };
  for (std::uint32_t stretch = 0; stretch < scanned_.stretch_count; ++stretch) {
    game_starts_.push_back(games_.size());
    if (spelt_.starts[stretch] != spelt_.starts[stretch + 1]) games_.append_text(game_at(stretch));
  }
  game_starts_.push_back(games_.size());
  spelt_.row_count = static_cast<std::uint32_t>(games_.size());
  spelt_.columns = {games_.view()};
  spelt_.starts = game_starts_;
}

std::uint64_t DeviceChunk::row_count() const { return spelt_.row_count + host_table_.row_count(); }

formats::Table DeviceChunk::table(const formats::Schema& schema) const {
  formats::Table table(schema);
  const std::vector<ColumnView> host_columns = host_table_.views();
  std::size_t taken = 0;
  for (std::size_t gap = 0, row = 0; gap < gap_ends_.size(); row = gap_ends_[gap++].row) {
    const std::size_t end = spelt_.starts[placing_.gaps[gap].first];
    table.append_rows(spelt_.columns, std::exchange(taken, end), end);
    table.append_rows(host_columns, row, gap_ends_[gap].row);
  }
  table.append_rows(spelt_.columns, taken, spelt_.row_count);
  return table;
}

RecordBatch DeviceChunk::read_sample(const std::function<bool(std::uint64_t)>& is_wanted) {
  RecordBatch batch = empty_batch();
  batch.plain_first = false;
  auto gap = placing_.gaps.begin();
  std::uint32_t line = 0;  // counted here, since the device's count is under test too
  std::uint32_t counted = 0;
  for (std::uint32_t stretch = 0, record = 0; stretch < scanned_.stretch_count; ++stretch) {
    if (gap != placing_.gaps.end() && gap->first == stretch) {
      record = gap->records_to_end;
      stretch = gap++->end - 1;
      continue;
    }
    if (is_wanted(placing_.first_index + record)) {
      const std::uint32_t offset = scanned_.stretches[stretch].offset;
      line = cells_ ? cells_->lines[stretch]
                    : line + formats::count_lines(text_.substr(counted, offset - counted));
      counted = offset;
      batch.line_count = line;
      read(batch, stretch, stretch + 1, record);
      samples_.push_back({stretch,
                          {placing_.first_index + record, placing_.first_line + line},
                          batch.records.size()});
    }
    ++record;
  }
  if (!cells_ && line + formats::count_lines(text_.substr(counted)) != scanned_.line_count) {
    throw DeviceFault("the GPU has miscounted the lines of " + batch.source);
  }
  return batch;
}

std::vector<DeviceChunk::Difference> DeviceChunk::compare_sample(const formats::Schema& schema,
                                                                 const HostRows& expected) const {
  // Columns are compared as JSON, which tells a null from any value.
  const formats::RowEncoder json(schema, formats::JsonEscape{});
  const auto device_lines = [&](std::uint64_t first, std::uint64_t end) {
    if (encoder_ != nullptr) return std::string(lines().substr(first, end - first));
    formats::Table rows(schema);
    rows.append_rows(spelt_.columns, first, end);
    return std::string(json.encode(rows).view());
  };

  const Lines expected_lines(encoder_ != nullptr ? *encoder_ : json, expected.table);
  std::vector<Difference> differences;
  std::size_t row = 0;
  for (const Sample& sample : samples_) {
    const std::size_t end = rows_before(expected, sample.record_end);
    std::string_view right = expected_lines.of_rows(std::exchange(row, end), end);
    const std::string found =
        device_lines(spelt_.starts[sample.stretch], spelt_.starts[sample.stretch + 1]);
    if (found == right) continue;
    const std::size_t agreed = std::ranges::mismatch(found, right).in2 - right.begin();
    const std::size_t line_start = right.substr(0, agreed).rfind('\n') + 1;
    const auto line_of = [line_start](std::string_view text) {
      text.remove_prefix(line_start);
      return std::string(formats::take_line(text));
    };
    differences.push_back({sample.place, line_of(found), line_of(right)});
  }
  return differences;
}

}  // namespace gridmate::jobs
