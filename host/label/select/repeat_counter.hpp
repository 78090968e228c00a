#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>
#include "core/rows/row_key.hpp"
#include "host/system/spill_array.hpp"

namespace gridmate::jobs {

/// How often a position has been met, perhaps with a certain move, and in which row first.
struct Occurrences {
  Board board;
  std::uint64_t row : 63;
  std::uint64_t black_to_move : 1;
  Counts counts;
  std::uint64_t move;  ///< see RowKey
};

/// Of a RowKey or of Occurrences.
template <class Key>
std::uint64_t hash_of(const Key& key) {
  return hash(key.board) + key.move * std::uint64_t{0x9e3779b97f4a7c15};
}

/// Adds up the occurrences of each position, of any number, in a given memory. When its table is
/// full, that is emptied into files by hash, each of which gets a counter of its own at the end.
/// The order of the rows is kept throughout, so nothing is sorted.
class RepeatCounter {
 public:
  /// Gives nothing after the last.
  using Next = std::function<std::optional<Occurrences>()>;

  RepeatCounter(std::size_t memory, std::string scratch, int level = 0);

  /// The entry for the position of `first`, and whether that is new since the table was last
  /// emptied. A new one is a copy of `first`. Rows must not fall.
  std::pair<Occurrences*, bool> meet(const Occurrences& first);

  /// These fetch into the cache, for a meeting that will come soon: first its slot, and a little
  /// later the entry that the slot names.
  GM_INLINE void fetch_slot(std::uint64_t hashed) const {
    __builtin_prefetch(&slots_[hashed & (slots_.size() - 1)]);
  }
  GM_INLINE void fetch_entry(std::uint64_t hashed) const {
    const std::uint32_t number = slots_[likely_place(hashed, hashed)].number;
    if (number == 0) return;
    const Occurrences& entry = entries_[number - 1];
    __builtin_prefetch(&entry);
    __builtin_prefetch(&entry.move);
  }

  /// Empties the table if it is full. Until then, it goes on past its memory.
  void make_room();

  /// Makes room, and adds occurrences that have their counts already.
  void add(const Occurrences& occurrences);

  /// One for each position, in the order of their first rows. The counter must outlive the result.
  Next finish(const JobContext& context = {});

 private:
  using Run = system::SpillArray<Occurrences>;

  /// `check` has bits of the hash that its place does not, so that few entries are read in vain.
  struct Slot {
    std::uint32_t number = 0;  ///< of an entry, from 1
    std::uint32_t check = 0;
  };

  /// The first slot from `place` on that is empty, or may be that of this hash.
  std::size_t likely_place(std::size_t place, std::uint64_t hashed) const {
    for (;; ++place) {
      place &= slots_.size() - 1;
      if (slots_[place].number == 0 || slots_[place].check == hashed >> 32) return place;
    }
  }

  Slot& slot_of(const Occurrences& occurrences);
  void grow();
  void empty_table();
  Next reader_of(const Run& run) const;
  Next merge_runs();

  std::size_t memory_;
  std::string scratch_;
  int level_;
  std::deque<Occurrences> entries_;
  std::vector<Slot> slots_;
  std::vector<Run> runs_;
};

/// Enters the rows of a job in a counter. They must come in order.
class PositionRepeats {
 public:
  PositionRepeats(std::size_t memory, const std::string& scratch) : counter_(memory, scratch) {}

  /// Gives the row of the key at `place` the number `row`. False if it is known to be a repeat, or
  /// has no move.
  bool enter(std::span<const RowKey> keys, std::size_t place, std::uint64_t row);

  RepeatCounter::Next finish(const JobContext& context = {}) { return counter_.finish(context); }

 private:
  RepeatCounter counter_;
  std::vector<const Occurrences*> met_in_game_;
};

/// For what is like no other row, such as an error. No position has that board, for lack of kings.
inline Occurrences lone_occurrences(std::uint64_t row) {
  return {
      .board = {.mover = row}, .row = row & INT64_MAX, .black_to_move = 0, .counts = {}, .move = 0};
}

}  // namespace gridmate::jobs
