#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <vector>

#include "host/formats/table.hpp"
#include "host/label/batch.hpp"

namespace gridmate::jobs {

/// Keeps the first row of each distinct position, and counts them all. Rows of errors are kept too.
class UniqueRows {
 public:
  UniqueRows(const formats::Schema& schema, std::size_t memory);

  /// Removes the rows whose position was seen before. Batches come one at a time, in order.
  void drop_repeats(LabelledBatch& batch);

  /// Takes the table of a batch that has been through drop_repeats(), likewise in order. It may
  /// run while that does.
  void keep(const formats::Table& table);

  /// All that was kept, with the counts filled in.
  std::vector<formats::Table> finish();

 private:
  struct Entry {
    Board board;
    std::uint64_t count : 63;  ///< 0 for the row of an error
    std::uint64_t black_to_move : 1;
  };

  bool is_new(const Position& position);
  std::uint32_t& slot_of(const Board& board, bool black_to_move);
  void grow();
  void charge(std::size_t bytes);

  std::size_t count_column_;
  std::size_t memory_;
  std::atomic<std::size_t> used_ = 0;
  std::deque<Entry> entries_;         ///< one for each row that is kept
  std::vector<std::uint32_t> slots_;  ///< open addressing: an entry's number from 1, or 0
  std::vector<formats::Table> tables_;
};

}  // namespace gridmate::jobs
