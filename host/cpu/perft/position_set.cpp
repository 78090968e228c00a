#include "host/cpu/perft/position_set.hpp"

#include <algorithm>

#include "core/perft/slice_filter.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/perft/tuning.hpp"

namespace gridmate::cpu {

PositionSet::PositionSet(std::size_t capacity, Slice slice)
    : capacity_(capacity),
      slice_(slice),
      index_(capacity),
      boards_(capacity),
      slots_(index_.slots()) {}

void PositionSet::add_children(std::span<const Node> parents) {
  const SliceFilter slice_filter(slice_, 0);
  std::vector<Child> children;
  for (std::size_t next = 0; next < parents.size() && !overflowed_; children.clear()) {
    dispatch([&] {
      for (; next < parents.size() && children.size() < perft_tuning::kInsertedAtOnce; ++next) {
        for (const Move move : slice_filter.moves(parents[next].board)) {
          const Board child = play(parents[next].board, move);
          if (!slice_.contains(fine_slice_key(child))) continue;
          children.push_back({child, hash(child)});
          __builtin_prefetch(&slots_[index_.home(children.back().hash)]);
        }
      }
    });
    insert(children);
  }
}

/// Moves `place` on to the child's slot, or else to the first that is free.
bool PositionSet::find(const Child& child, std::uint32_t& place) const {
  for (;; place = index_.after(place)) {
    const MergeIndex::Slot found = slot(place).load(std::memory_order_acquire);
    if (found == 0) return false;
    if (index_.may_match(found, child.hash) && boards_[index_.node_in(found)] == child.board)
      return true;
  }
}

void PositionSet::insert(std::span<Child> children) {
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
  size_ += node - first;
}

}  // namespace gridmate::cpu
