#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "host/formats/records/chunks.hpp"

namespace gridmate::formats {

/// Its views last until the next record is read.
struct PositionRecord {
  std::string_view source;
  std::uint64_t index = 0;
  std::uint64_t line = 0;
  Position position;  ///< only if there is no error
  std::span<const Diagnostic> errors;
  std::span<const Diagnostic> warnings;
  std::string_view operations;
  std::span<const std::string> cells{};  ///< see ReadOptions::cells
  std::span<const Column> tags{};        ///< of its batch, if it has one
  std::size_t number = 0;                ///< in that batch
  bool needs_chess960 = false;           ///< see ParsedFen
};

PositionRecord position_record(const RecordBatch& batch, std::size_t record);

/// Throws if the chunk holds games.
void require_positions(const Chunk& chunk);

/// Reads positions one at a time, in any format. It throws for games.
class PositionReader {
 public:
  PositionReader(Sources& inputs, const ReadOptions& options);

  /// Gives nothing at the end.
  std::optional<PositionRecord> next();

 private:
  InputChunks chunks_;
  Numbering number_;
  RecordBatch batch_;
  std::size_t taken_ = 0;
};

}  // namespace gridmate::formats
