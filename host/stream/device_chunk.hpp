#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/engines/stream.hpp"
#include "host/formats/output/row_encoder.hpp"
#include "host/formats/records/chunks.hpp"

namespace gridmate::jobs {

/// The rows that the host has made of a batch of records.
struct HostRows {
  formats::Table table;
  std::vector<std::uint32_t> records;  ///< for each row, its place in the batch
};

/// A chunk of text on its way through a device, and the gaps in its rows that the host fills. The
/// calls come in this order; see StreamChunk.
class DeviceChunk {
 public:
  /// `encoder` is that of the plan's lines, or null if it is for columns. `cells` are the
  /// chunk's, if its syntax is in cells. Its buffers must be in the engine's host memory.
  DeviceChunk(formats::Chunk chunk, std::optional<formats::Cells> cells, Syntax syntax,
              const StreamPlan& plan, const formats::RowEncoder* encoder, StreamEngine& engine);

  /// Waits, and reads the records that the device has declined. Their text lasts as long as this.
  formats::RecordBatch read_declined();

  /// In place of all later calls: gives the chunk back, for the host to read whole.
  formats::Chunk take_back();

  const std::string& source() const { return chunk_.source->name(); }
  bool holds_games() const { return plain::holds_games(syntax_.kind); }
  std::uint32_t record_count() const { return record_count_; }
  std::uint32_t plain_count() const { return plain_count_; }
  std::uint32_t line_count() const { return scanned_.line_count - has_open_line_; }
  std::uint32_t wrong_counts() const { return scanned_.wrong_counts; }

  void start_labelling(formats::Numbering::Place first);
  void select(const HostSearches& host) { remote_->select(host); }
  std::span<const RowKey> keys(KeyKind kind) { return remote_->keys(kind); }
  void keep(KeyKind kind, const Firsts& firsts) { remote_->keep(kind, firsts); }
  void start_measuring(HostRows declined);
  void start_spelling() { remote_->start_spelling(); }

  /// Waits, and puts the host's rows in their gaps.
  void finish();

  /// Of the plain records.
  const StreamTally& tally() const { return spelt_.tally; }

  std::uint64_t row_count() const;
  std::string_view lines() const { return {spelt_.lines.data(), spelt_.lines.size()}; }
  formats::Table table(const formats::Schema& schema) const;

  /// Reads some of the plain records again, without the plain scanner. The plan must be itemised.
  formats::RecordBatch read_sample(const std::function<bool(std::uint64_t index)>& is_wanted);

  /// Where the device has made other rows of a record in that sample: the first two that differ.
  struct Difference {
    formats::Numbering::Place place;
    std::string device;
    std::string expected;
  };

  std::vector<Difference> compare_sample(const formats::Schema& schema,
                                         const HostRows& expected) const;

 private:
  /// Where the records of some stretches end in a batch, and their rows.
  struct Ends {
    std::size_t record = 0;
    std::size_t row = 0;
  };

  struct Sample {
    std::uint32_t stretch;
    formats::Numbering::Place place;
    std::size_t record_end;
  };

  void spell_games();
  formats::RecordBatch empty_batch() const;
  std::uint32_t end_of_gap(std::uint32_t first) const;
  void read(formats::RecordBatch& batch, std::uint32_t first, std::uint32_t end,
            std::uint32_t records_before) const;

  formats::Chunk chunk_;
  std::optional<formats::Cells> cells_;
  Syntax syntax_;
  const StreamPlan& plan_;
  const formats::RowEncoder* encoder_;
  bool has_open_line_ = false;
  std::string_view text_;
  std::vector<std::uint64_t> holes_;
  std::unique_ptr<StreamChunk> remote_;
  Scanned scanned_;
  std::uint32_t record_count_ = 0;
  std::uint32_t plain_count_ = 0;
  Placing placing_;
  std::vector<Ends> gap_ends_;
  formats::Table host_table_;
  ByteBuffer host_lines_;
  Spelt spelt_;
  formats::Column games_{Type::kText};  ///< these two stand in for those of `spelt_`, for PGN
  std::vector<std::uint64_t> game_starts_;
  std::vector<Sample> samples_;
};

}  // namespace gridmate::jobs
