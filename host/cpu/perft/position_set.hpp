#pragma once

#include <atomic>
#include <span>

#include "core/perft/distinct.hpp"
#include "core/perft/merge_index.hpp"
#include "host/cpu/page_array.hpp"

namespace gridmate::cpu {

/// Counts the distinct positions of a pass, and keeps those that it may meet again. All threads
/// add to it at once, without locks.
class PositionSet {
 public:
  explicit PositionSet(std::size_t capacity);

  /// Up to kInsertedAtOnce.
  void add(std::span<const Board> boards);

  /// For positions that cannot be met again.
  void count_unkept(std::uint64_t positions) { positions_ += positions; }

  bool has_overflowed() const { return overflowed_; }
  std::uint64_t positions() const { return positions_; }
  std::size_t kept() const { return reserved_; }

 private:
  struct Child {
    Board board;
    std::uint64_t hash;
  };

  std::atomic_ref<MergeIndex::Slot> slot(std::uint32_t place) const {
    return std::atomic_ref(slots_[place]);
  }

  void insert(std::span<Child> children);
  bool find(const Child& child, std::uint32_t& place) const;

  std::size_t capacity_;
  MergeIndex index_;
  PageArray<Board> boards_;
  PageArray<MergeIndex::Slot> slots_;
  // On a cache line of their own, away from what every insertion reads.
  alignas(64) std::atomic<std::size_t> reserved_ = 0;
  std::atomic<std::uint64_t> positions_ = 0;
  std::atomic<bool> overflowed_ = false;
};

}  // namespace gridmate::cpu
