#pragma once

// The formats that records come in. All text that they see has "\n" at the end of each line, the
// last one included, and may have "\r" before it.

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include "core/engines/stream.hpp"
#include "host/formats/records/lines.hpp"
#include "host/formats/records/records.hpp"

namespace gridmate::formats {

/// Whether a record starts at some place depends only on this many bytes before and after it. That
/// is what lets a file be cut anywhere without reading it from the start, with the same result.
inline constexpr std::size_t kLookBehind = std::size_t{4} << 10;
inline constexpr std::size_t kLookAhead = std::size_t{16} << 10;

class TableFormat;

/// Any number of threads may use one at once.
class RecordFormat {
 public:
  explicit RecordFormat(ReadOptions options) : options_(std::move(options)) {}
  virtual ~RecordFormat() = default;

  virtual bool holds_games() const { return false; }
  virtual const TableFormat* as_table() const { return nullptr; }
  virtual std::size_t look_ahead() const { return kLookAhead; }

  /// The first place after `from` where a record is sure to start, or the end of `text`.
  virtual std::size_t next_boundary(std::string_view text, std::size_t from) const;

  /// Adds the records of a part of a batch's text, and counts its lines on from `line_count`. The
  /// part starts and ends at a boundary, or at the end of a plain record.
  virtual void parse(RecordBatch& batch, std::string_view part) const = 0;

  /// Nothing unless a device can scan its plain records.
  virtual std::optional<Syntax> syntax() const { return std::nullopt; }

 protected:
  const ReadOptions& options() const { return options_; }

 private:
  ReadOptions options_;
};

std::unique_ptr<RecordFormat> make_pgn_format(const ReadOptions& options);

struct Chunk;

/// Cuts one source into chunks.
class ChunkSource {
 public:
  /// Gives up to `size` bytes of the text, and none only at its end. Offsets must follow each
  /// other.
  using Read = std::function<std::string_view(std::uint64_t offset, std::size_t size)>;

  virtual ~ChunkSource() = default;

  /// Gives nothing at the end. A damaged source gives its whole records first, and then throws.
  virtual std::optional<Chunk> next() = 0;

  std::vector<std::string> notes;  ///< what the user should know of how the source was read
};

struct Recognition {
  std::unique_ptr<RecordFormat> format;
  std::size_t header_lines = 0;  ///< the lines before the records: a table's titles and header
  std::size_t title_lines = 0;   ///< those of them that say something, and are skipped
  std::vector<std::string> column_names{};  ///< of that header, or of the first JSON objects
  std::string note{};                       ///< besides that of a table's layout

  /// For a text that can be cut only from its front. `blank` is a chunk of it without content.
  std::function<std::unique_ptr<ChunkSource>(Chunk blank, ChunkSource::Read, std::size_t bytes)>
      make_chunker{};
};

/// How much of a source recognise() wants to see.
inline constexpr std::size_t kSampleBytes = std::size_t{64} << 10;

/// Tells the format from the start of a text. Throws if `options` name a column that it lacks.
Recognition recognise(std::string_view sample, const ReadOptions& options);

/// For formats of a record a line: calls `parse(content, number)` for each line that holds one, and
/// counts the lines on in `number`. `batch` gets the error of one that is too long.
template <class Batch, class Parse>
void for_each_record_line(Batch& batch, std::uint32_t& number, std::string_view text, Parse parse) {
  for (; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (line.size() > kMaxRecordBytes) {
      batch.add_error(too_long_error(), number);
    } else if (const std::string_view content = content_of(line); !is_remark(content)) {
      parse(content, number);
    }
  }
}

}  // namespace gridmate::formats
