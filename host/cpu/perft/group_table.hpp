#pragma once

#include <array>
#include <vector>

#include "core/board/move.hpp"
#include "core/perft/merge_index.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/lanes/lanes.hpp"
#include "host/cpu/perft/frontier.hpp"
#include "host/cpu/perft/tuning.hpp"

namespace gridmate::cpu {

/// The children of a few parents, as they were played.
struct alignas(64) Litter {
  static constexpr std::size_t kRoom = perft_tuning::kLitterNodes + kMaxMoves + kLanes;

  std::array<Board, kRoom> boards;
  std::array<Count, kRoom> paths;
  std::array<std::uint32_t, kRoom> parents;  ///< their places, if they are to be linked
  std::array<std::uint32_t, kRoom> nodes;    ///< where a GroupTable has put each
  std::size_t size = 0;
};

GM_INLINE bool same_planes(const Board& a, const Board& b) {
  return ((a.straight ^ b.straight) | (a.diagonal ^ b.diagonal) | (a.special ^ b.special) |
          (a.mover ^ b.mover)) == 0;
}

/// The distinct children of one group.
class GroupTable {
 public:
  /// It fills `nodes`, and must be given fewer children than there is room for.
  GroupTable(std::span<Node> nodes, std::vector<MergeIndex::Slot>& slots)
      : nodes_(nodes.data()), index_(nodes.size()) {
    slots.assign(index_.slots(), 0);
    slots_ = slots.data();
  }

  std::uint32_t size() const { return size_; }

  /// Each step is taken for all children before the next, so that their cache misses overlap.
  /// Whether a child is new cannot be predicted, so only the last step, which few reach, branches
  /// on it.
  void add(Litter& litter) {
    dispatch([&] {
      // Copies, which the stores below cannot alias.
      const MergeIndex index = index_;
      MergeIndex::Slot* const slots = slots_;
      Node* const nodes = nodes_;
      const std::size_t children = litter.size;
      std::uint32_t size = size_;

      std::array<std::uint32_t, Litter::kRoom> homes;
      std::array<std::uint32_t, Litter::kRoom> keys;
      for (std::size_t i = 0; i < children; ++i) {
        const std::uint64_t key = quick_hash(litter.boards[i]);
        keys[i] = static_cast<std::uint32_t>(key);
        homes[i] = index.home(key);
        __builtin_prefetch(&slots[homes[i]]);
      }

      std::array<std::uint32_t, Litter::kRoom> likely_twins;
      std::array<std::uint32_t, Litter::kRoom> strangers;
      std::size_t twin_count = 0;
      std::size_t stranger_count = 0;
      for (std::uint32_t i = 0; i < children; ++i) {
        const MergeIndex::Slot found = slots[homes[i]];
        const std::uint32_t is_new = found == 0;
        const std::uint32_t matches = index.may_match(found, keys[i]);
        const MergeIndex::Slot slot = found | (-is_new & index.slot_for(keys[i], size));
        slots[homes[i]] = slot;
        nodes[size] = {litter.boards[i], litter.paths[i]};
        size += is_new;
        litter.nodes[i] = index.node_in(slot);
        __builtin_prefetch(&nodes[index.node_in(slot)].paths);
        likely_twins[twin_count] = strangers[stranger_count] = i;
        twin_count += matches & ~is_new;
        stranger_count += 1 - (matches | is_new);
      }
      size_ = size;

      for (const std::uint32_t i : std::span(likely_twins).first(twin_count)) {
        Node& twin = nodes[litter.nodes[i]];
        if (same_planes(twin.board, litter.boards[i])) {
          twin.paths = saturating_add(twin.paths, litter.paths[i]);
        } else {
          strangers[stranger_count++] = i;
        }
      }

      for (const std::uint32_t i : std::span(strangers).first(stranger_count))
        litter.nodes[i] = probe({litter.boards[i], litter.paths[i]}, keys[i], homes[i]);
    });
  }

 private:
  std::uint32_t probe(const Node& child, std::uint32_t key, std::uint32_t home) {
    for (std::uint32_t place = index_.after(home);; place = index_.after(place)) {
      MergeIndex::Slot& slot = slots_[place];
      if (slot == 0) {
        slot = index_.slot_for(key, size_);
        nodes_[size_] = child;
        return size_++;
      }
      Node& twin = nodes_[index_.node_in(slot)];
      if (index_.may_match(slot, key) && same_planes(twin.board, child.board)) {
        twin.paths = saturating_add(twin.paths, child.paths);
        return index_.node_in(slot);
      }
    }
  }

  Node* nodes_;
  MergeIndex index_;
  MergeIndex::Slot* slots_;
  std::uint32_t size_ = 0;
};

}  // namespace gridmate::cpu
