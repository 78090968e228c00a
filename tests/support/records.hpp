#pragma once

// Reading records from memory, for tests, fuzzers and benchmarks.

#include <algorithm>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/records/chunks.hpp"

namespace gridmate::test {

class MemorySource final : public formats::Source {
 public:
  enum class Kind { kFile, kStream, kDamagedStream };

  MemorySource(std::string_view text, Kind kind) : Source("memory"), text_(text), kind_(kind) {}

  formats::Block read(const formats::Buffers& buffers, std::size_t size) override {
    const std::string_view bytes = text_.substr(offset_, size);
    if (bytes.empty() && kind_ == Kind::kDamagedStream) throw Error("damaged");
    offset_ += bytes.size();
    return buffers.copy(bytes);
  }

  std::optional<std::uint64_t> plain_size() const override {
    return kind_ == Kind::kFile ? std::optional(text_.size()) : std::nullopt;
  }

  std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const override {
    return text_.copy(buffer.data(), buffer.size(), std::min<std::size_t>(offset, text_.size()));
  }

 private:
  std::string_view text_;
  Kind kind_;
  std::size_t offset_ = 0;
};

/// All that a reader says of one record.
struct ReadRecord {
  std::uint64_t index = 0;
  std::uint64_t line = 0;
  std::string fen;  ///< of a game, its start
  std::vector<MoveToken> tokens;
  std::optional<Result> declared;
  std::vector<std::string> tags;
  std::string error;
  std::string warning;
  std::vector<bool> has_tags;
  std::string operations;
  std::optional<Result> movetext_result;
  std::string termination;
  std::vector<Annotation> annotations;
  std::vector<std::uint32_t> offsets;  ///< of the moves, from the start of the game

  void note(const Statement& statement) {
    declared = statement.declared();
    movetext_result = statement.movetext_result;
    termination = statement.termination;
  }

  bool operator==(const ReadRecord&) const = default;
};

inline ReadRecord describe(const formats::RecordBatch& batch, std::size_t row) {
  const formats::Record& record = batch.records[row];
  ReadRecord read{.index = batch.first_index + row,
                  .line = batch.first_line + record.line,
                  .error = as_cell(record.errors),
                  .warning = as_cell(record.warnings)};
  for (const formats::Column& tag : batch.tags) {
    read.tags.emplace_back(tag.text_at(row));
    read.has_tags.push_back(!tag.is_null(row));
  }
  if (!record.errors.empty()) return read;
  read.fen =
      formats::to_fen((batch.holds_games ? batch.games.starts : batch.positions)[record.item]);
  read.operations = record.operations;
  if (batch.holds_games) {
    const std::span<const MoveToken> tokens = batch.games.moves(record.item);
    read.tokens.assign(tokens.begin(), tokens.end());
    read.note(batch.statements[record.item]);
    for (std::size_t ply = batch.games.offsets[record.item];
         ply < batch.games.offsets[record.item + 1]; ++ply) {
      read.offsets.push_back(batch.move_offsets[ply] - record.offset);
      if (!batch.annotations.empty()) read.annotations.push_back(batch.annotations[ply]);
    }
  }
  return read;
}

inline std::vector<ReadRecord> read_records(std::string_view text,
                                            const formats::ReadOptions& options = {},
                                            std::size_t chunk_bytes = 1 << 20,
                                            MemorySource::Kind kind = MemorySource::Kind::kFile) {
  formats::Chunker chunker(std::make_shared<MemorySource>(text, kind), options, chunk_bytes);
  formats::Numbering number;
  std::vector<ReadRecord> records;
  while (auto chunk = chunker.next()) {
    formats::RecordBatch batch = std::move(*chunk).parse();
    number(batch);
    for (std::size_t row = 0; row < batch.records.size(); ++row) {
      records.push_back(describe(batch, row));
    }
  }
  return records;
}

/// Whether a text gives the same records as one chunk of a file, and as a stream cut everywhere.
inline bool reads_the_same_in_pieces(std::string_view text, const formats::ReadOptions& options) {
  return read_records(text, options, text.size() + 1) ==
         read_records(text, options, 1, MemorySource::Kind::kStream);
}

}  // namespace gridmate::test
