#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "host/label/columns.hpp"
#include "host/label/select/repeat_counter.hpp"

namespace gridmate::jobs {

/// Keeps the first row of each distinct position, and counts them all. Rows of errors are kept too.
/// What passes the memory goes to scratch files.
class UniqueRows {
 public:
  UniqueRows(const LabelColumns& columns, std::size_t memory, const std::string& scratch);

  /// Keeps the rows whose position is not known to have been seen. Keys come in order.
  void find_firsts(std::span<const RowKey> keys, Firsts& firsts);

  /// Takes the table of the rows that find_firsts() has kept, likewise in order. It may
  /// run while that does.
  void keep(const formats::Table& table);

  /// After all those: the first rows with their counts, a table at a time, and then nothing.
  std::optional<formats::Table> next(const JobContext& context);

 private:
  void append_counts(formats::Table& table, const std::vector<Occurrences>& entries) const;

  const LabelColumns& columns_;
  PositionRepeats counter_;
  std::uint64_t rows_ = 0;  ///< that were not dropped

  system::SpillArray<std::uint64_t> tables_;  ///< each is its size in words, and then its buffers
  std::size_t words_taken_ = 0;
  std::uint64_t rows_taken_ = 0;
  RepeatCounter::Next next_occurrences_;
  std::optional<Occurrences> occurrences_;
};

}  // namespace gridmate::jobs
