#pragma once

#include <algorithm>
#include <atomic>
#include <span>

#include "core/perft/distinct.hpp"
#include "core/perft/merge_index.hpp"
#include "host/cpu/page_array.hpp"
#include "host/cpu/perft/tuning.hpp"

namespace gridmate::cpu {

/// Counts the distinct positions of a pass, and keeps those that it may meet again. All threads
/// add to it at once, without locks.
class PositionSet {
 public:
  explicit PositionSet(std::size_t capacity)
      : capacity_(capacity), index_(capacity), boards_(capacity), slots_(index_.slots()) {}

  /// Up to kInsertedAtOnce.
  void add(std::span<const Board> boards) {
    std::array<Child, perft_tuning::kInsertedAtOnce> children;
    for (std::size_t i = 0; i < boards.size(); ++i) {
      children[i] = {boards[i], hash(boards[i])};
      __builtin_prefetch(&slots_[index_.home(children[i].hash)]);
    }
    insert(std::span(children).first(boards.size()));
  }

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

  void insert(std::span<Child> children) {
    for (const Child& child : children) {
      const MergeIndex::Slot found = slot(index_.home(child.hash)).load(std::memory_order_relaxed);
      if (found != 0 && index_.may_match(found, child.hash))
        __builtin_prefetch(&boards_[index_.node_in(found)]);
    }
    const auto new_end = std::remove_if(children.begin(), children.end(), [&](const Child& child) {
      std::uint32_t place = index_.home(child.hash);
      return find(child, place);
    });
    children = {children.begin(), new_end};

    // The few that turn out to be there by now leave their room unused.
    auto node = reserved_.fetch_add(children.size());
    if (node + children.size() > capacity_) {
      overflowed_ = true;
      return;
    }
    const std::size_t first = node;
    for (const Child& child : children) {
      boards_[node] = child.board;  // before a slot names it
      for (std::uint32_t place = index_.home(child.hash); !find(child, place);) {
        MergeIndex::Slot free = 0;
        if (slot(place).compare_exchange_strong(
                free, index_.slot_for(child.hash, static_cast<std::uint32_t>(node)),
                std::memory_order_acq_rel)) {
          ++node;
          break;
        }
      }
    }
    positions_ += node - first;
  }

  /// Moves `place` on to the child's slot, or else to the first that is free.
  bool find(const Child& child, std::uint32_t& place) const {
    for (;; place = index_.after(place)) {
      const MergeIndex::Slot found = slot(place).load(std::memory_order_acquire);
      if (found == 0) return false;
      if (index_.may_match(found, child.hash) && boards_[index_.node_in(found)] == child.board)
        return true;
    }
  }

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
