#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/rows/row_key.hpp"
#include "host/system/spill_array.hpp"

namespace gridmate::jobs {

/// How often a position has been met, and in which row first.
struct Sighting {
  Board board;
  std::uint64_t row : 63;
  std::uint64_t black_to_move : 1;
  Counts counts;
};

/// Adds up the sightings of each position, of any number, in a given memory. When its table is
/// full, that is emptied into files by hash, each of which gets a census of its own at the end. The
/// order of the rows is kept throughout, so nothing is sorted.
class Census {
 public:
  /// Gives nothing after the last.
  using Next = std::function<std::optional<Sighting>()>;

  Census(std::size_t memory, std::string scratch, int level = 0);

  /// The entry for the position of `first`, and whether that is new since the table was last
  /// emptied. A new one is a copy of `first`. Rows must not fall.
  std::pair<Sighting*, bool> meet(const Sighting& first);

  /// Fetches its slot into the cache, for a meeting that will come soon.
  void expect(const Board& board) const {
    __builtin_prefetch(&slots_[hash(board) & (slots_.size() - 1)]);
  }

  /// Empties the table if it is full. Until then, it goes on past its memory.
  void make_room();

  /// Makes room, and adds a sighting that has its counts already.
  void add(const Sighting& sighting);

  /// One for each position, in the order of their first rows. The census must outlive the result.
  Next finish(const JobContext& context = {});

 private:
  using Run = system::SpillArray<Sighting>;

  std::uint32_t& slot_of(const Sighting& sighting);
  void grow();
  void empty_table();
  Next reader_of(const Run& run) const;
  Next merge_runs();

  std::size_t memory_;
  std::string scratch_;
  int level_;
  std::deque<Sighting> entries_;
  std::vector<std::uint32_t> slots_;  ///< open addressing: an entry's number from 1, or 0
  std::vector<Run> runs_;
};

}  // namespace gridmate::jobs
