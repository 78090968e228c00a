#pragma once

// Cuts sources into chunks of whole records. Cutting is serial and looks only at the bytes around
// each cut; the rest, with the reading of a plain file, is left to whoever parses the chunk. The
// chunks of a stream stay in the blocks that it has given.

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>

#include "host/formats/input.hpp"
#include "host/formats/records/record_format.hpp"
#include "host/formats/tables/cells.hpp"

namespace gridmate::formats {

/// The text that a chunk should have, by what it holds.
struct ChunkBytes {
  ChunkBytes(std::size_t games, std::size_t positions) : of_games(games), of_positions(positions) {}
  ChunkBytes(std::size_t any) : ChunkBytes(any, any) {}  // NOLINT(google-explicit-constructor)

  std::size_t of(bool games) const { return games ? of_games : of_positions; }
  ChunkBytes at_most(std::size_t most) const {
    return {std::min(of_games, most), std::min(of_positions, most)};
  }

  std::size_t of_games;
  std::size_t of_positions;
};

struct Chunk {
  std::shared_ptr<Source> source;
  std::shared_ptr<const RecordFormat> format;
  std::uint64_t offset = 0;
  std::size_t size = 0;
  /// It may be written to. Unless it ends with "\n", so may the byte after it. That of a plain file
  /// is empty until load().
  Block text{};
  std::size_t tag_count = 0;
  bool lines_only = false;  ///< a header, or the rest of a record that was too long
  bool cut_short = false;   ///< it ends within such a record

  std::uint32_t passed_over = 0;  ///< as for a batch; it then has no content

  /// In place of a text: makes the rows of a table, whose cells have about `size` bytes.
  std::function<Cells()> gather{};

  Buffers buffers{};
  std::optional<Preceding> opens_source{};  ///< as for a batch

  // These may run on any thread.

  /// Brings the `text` to hand, if it is not.
  void load();

  RecordBatch parse(bool plain_first = true) &&;

  /// Of a table. The chunk is then without content.
  Cells take_cells();

  /// A batch for its records, still without them or their text.
  RecordBatch empty_batch() const;

 private:
  /// Brings the text to hand, in whole lines. Says whether its last had no end.
  bool load_lines();
};

class Chunker final : public ChunkSource {
 public:
  /// Chunks have `chunk_bytes`, up to the next boundary, or less where a stream's block ends. The
  /// records do not depend on it. `extent`, if any, must outlive the chunker.
  Chunker(std::shared_ptr<Source> source, const ReadOptions& options, ChunkBytes chunk_bytes,
          const Extent* extent = nullptr, Buffers buffers = {});
  Chunker(const Chunker&) = delete;
  Chunker& operator=(const Chunker&) = delete;

  std::optional<Chunk> next() override;

  /// Empty unless the source is a table that names its columns.
  const std::vector<std::string>& column_names() const { return column_names_; }

 private:
  std::optional<Chunk> cut_next();
  void take_over(Recognition recognition, std::string_view sample, ChunkBytes chunk_bytes);
  std::string_view read_on(std::uint64_t offset, std::size_t size);
  void skip_to_extent();
  std::uint64_t extent_end() const;
  std::uint64_t next_target();
  std::string_view peek(std::uint64_t offset, std::size_t size);
  void read_ahead(std::size_t least, std::size_t wanted);
  Block read_block(std::size_t size);
  std::uint64_t find_cut(std::uint64_t target);
  std::uint64_t last_boundary();
  Chunk take(std::uint64_t end, bool lines_only);
  void skip_to(std::uint64_t offset);

  std::shared_ptr<Source> source_;
  std::shared_ptr<const RecordFormat> format_;
  const Extent* extent_;
  Buffers buffers_;
  std::size_t chunk_bytes_;
  std::size_t tag_count_;
  std::vector<std::string> column_names_;
  std::unique_ptr<ChunkSource> special_;  ///< for a source that has no boundaries to look for
  std::uint64_t header_bytes_ = 0;
  std::uint64_t start_ = 0;           ///< of the next chunk
  std::optional<std::uint64_t> end_;  ///< of the source, once it is known
  bool has_opened_ = false;
  bool within_record_ = false;  ///< the last cut found no boundary
  Block pending_;               ///< what a stream has given from `start_` on
  ByteBuffer window_;
  std::exception_ptr damage_;
};

/// The chunks of one source after another.
class InputChunks {
 public:
  /// The text of all chunks is in `buffers`.
  InputChunks(Sources& inputs, ReadOptions options, ChunkBytes chunk_bytes, Buffers buffers = {})
      : inputs_(inputs),
        options_(std::move(options)),
        chunk_bytes_(chunk_bytes),
        buffers_(std::move(buffers)) {}

  std::optional<Chunk> next();

  /// What the user should know of how the sources were read.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  Sources& inputs_;
  ReadOptions options_;
  ChunkBytes chunk_bytes_;
  Buffers buffers_;
  std::optional<Chunker> chunker_;
  std::vector<std::string> notes_;
};

}  // namespace gridmate::formats
