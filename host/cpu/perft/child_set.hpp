#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/board/move.hpp"
#include "core/perft/merge_index.hpp"
#include "core/perft/slice_filter.hpp"
#include "core/rules/move_list.hpp"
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

/// play() for each move. There must be room for kLanes more.
GM_INLINE std::span<const Board> play_all(const Board& board, const MoveList& moves, Board* room) {
#ifdef __x86_64__
  if (uses_avx2()) {
    play_all_avx2(board, moves.begin(), moves.size(), room);
    return {room, static_cast<std::size_t>(moves.size())};
  }
#endif
  for (int i = 0; i < moves.size(); ++i) room[i] = play(board, moves[i]);
  return {room, static_cast<std::size_t>(moves.size())};
}

/// The children of some groups of a frontier, as one thread has made them. Equal children of one
/// group are merged, in a table that is small enough to stay in the cache.
class ChildSet {
 public:
  using Take = std::function<void(const Children& children)>;

  /// It may take so many links for each node.
  static constexpr std::size_t kLinksPerNode = 2;

  static std::size_t bytes_per_node(bool linked) {
    return sizeof(Node) + MergeIndex::kBytesPerNode + (linked ? kLinksPerNode * sizeof(Link) : 0);
  }

  /// A group with more than `capacity` children is merged in pieces.
  ChildSet(std::size_t capacity, bool merge, const SliceFilter& slice_filter, Take take)
      : capacity_(std::max<std::size_t>(capacity, 2 * kMaxMoves)),
        merge_(merge),
        slice_filter_(slice_filter),
        take_(std::move(take)),
        litter_(std::make_unique<Litter>()),
        children_(capacity_) {}

  void add_children(const Frontier& parents, std::size_t begin, std::size_t end) {
    while (begin < end) {
      const std::size_t group_end = parents.end_of_group(begin, end);
      while (begin < group_end) {
        begin = add_group(parents, begin, group_end);
        if (size_ >= std::min(perft_tuning::kChildSetNodes, capacity_ / 8) || is_full_of_links())
          flush();
      }
    }
  }

  /// Hands over what is left.
  void flush() {
    if (size_ > 0) take_({{children_.data(), size_}, ends_, links_});
    size_ = 0;
    ends_.clear();
    links_.clear();
  }

 private:
  /// Fills the litter until it has `enough`, and returns the first parent that is left.
  std::size_t play_some(const Frontier& parents, std::size_t begin, std::size_t end,
                        std::size_t enough) {
    Litter& litter = *litter_;
    litter.size = dispatch([&] {
      std::size_t size = 0;
      for (; begin < end && size < enough; ++begin) {
        if (begin + perft_tuning::kParentsAhead < parents.size()) {
          __builtin_prefetch(&parents[begin + perft_tuning::kParentsAhead].board);
          __builtin_prefetch(&parents[begin + perft_tuning::kParentsAhead].paths);
        }
        const Node parent = parents[begin];
        if (const Board men = waiters_men(parent.board); men != group_men_) {
          group_men_ = men;
          group_slice_filter_ = slice_filter_.for_group_of(parent.board);
        }
        if (!group_slice_filter_) continue;
        const std::size_t children =
            play_all(parent.board, group_slice_filter_->moves(parent.board), &litter.boards[size])
                .size();
        std::fill_n(&litter.paths[size], children, parent.paths);
        if (parents.figures() > 0)
          std::fill_n(&litter.parents[size], children, parents.place_of(begin));
        size += children;
      }
      return size;
    });
    return begin;
  }

  /// Returns the first parent that found no room.
  std::size_t add_group(const Frontier& parents, std::size_t begin, std::size_t end) {
    const std::size_t room = std::min(
        capacity_ - size_, (end - begin) * perft_tuning::kMostChildrenOfAParent + kMaxMoves);
    Node* const group = children_.data() + size_;
    GroupTable table({group, merge_ ? room : 0}, slots_);
    std::size_t made = 0;
    while (begin < end && made + kMaxMoves < room && !is_full_of_links()) {
      begin = play_some(parents, begin, end,
                        std::min(room - made - kMaxMoves, perft_tuning::kLitterNodes));
      if (merge_) {
        table.add(*litter_);
        made = table.size();
        if (parents.figures() > 0) link_litter();
      } else {
        for (std::size_t i = 0; i < litter_->size; ++i)
          group[made++] = {litter_->boards[i], litter_->paths[i]};
      }
    }
    if (made > 0) ends_.push_back(size_ += made);
    return begin;
  }

  void link_litter() {
    const Litter& litter = *litter_;
    const auto first_node = static_cast<std::uint32_t>(size_);
    links_.resize(links_.size() + litter.size);
    const std::span<Link> links = std::span(links_).last(litter.size);
    for (std::size_t i = 0; i < links.size(); ++i)
      links[i] = {litter.parents[i], first_node + litter.nodes[i]};
  }

  bool is_full_of_links() const { return links_.size() >= kLinksPerNode * capacity_; }

  std::size_t capacity_;
  bool merge_;
  SliceFilter slice_filter_;
  Board group_men_;
  std::optional<SliceFilter> group_slice_filter_;
  Take take_;
  std::unique_ptr<Litter> litter_;
  PageArray<Node> children_;
  std::size_t size_ = 0;
  std::vector<std::size_t> ends_;
  std::vector<Link> links_;
  std::vector<MergeIndex::Slot> slots_;
};

}  // namespace gridmate::cpu
