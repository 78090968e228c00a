#pragma once

#include <atomic>

#include "core/perft/merge_index.hpp"
#include "host/cpu/page_array.hpp"
#include "host/cpu/perft/frontier.hpp"

namespace gridmate::cpu {

/// The distinct positions of a slice. All threads add to it at once, without locks.
class PositionSet {
 public:
  PositionSet(std::size_t capacity, Slice slice);

  /// Adds those of their children that are in the slice.
  void add_children(std::span<const Node> parents);

  bool has_overflowed() const { return overflowed_; }
  std::size_t size() const { return size_; }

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
  Slice slice_;
  MergeIndex index_;
  PageArray<Board> boards_;
  PageArray<MergeIndex::Slot> slots_;
  // On a cache line of their own, away from what every insertion reads.
  alignas(64) std::atomic<std::size_t> reserved_ = 0;
  std::atomic<std::size_t> size_ = 0;
  std::atomic<bool> overflowed_ = false;
};

}  // namespace gridmate::cpu
