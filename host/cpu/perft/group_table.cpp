#include "host/cpu/perft/group_table.hpp"

#include "host/cpu/dispatch.hpp"

namespace gridmate::cpu {
namespace {

/// A third of the instructions of hash().
GM_INLINE std::uint64_t quick_hash(const Board& board) {
  const auto fold = [](Bitboard a, Bitboard b) {
    const __uint128_t product = __uint128_t{a ^ 0x9e3779b97f4a7c15} * (b ^ 0xd1b54a32d192ed03);
    return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
  };
  return fold(board.straight, board.special) + fold(board.diagonal, board.mover);
}

GM_INLINE bool same_planes(const Board& a, const Board& b) {
  return ((a.straight ^ b.straight) | (a.diagonal ^ b.diagonal) | (a.special ^ b.special) |
          (a.mover ^ b.mover)) == 0;
}

/// A child whose home slot was taken, and the node that has it.
struct Collision {
  std::uint32_t child;
  std::uint32_t node;
};

}  // namespace

GroupTable::GroupTable(std::span<Node> nodes, std::vector<MergeIndex::Slot>& slots)
    : nodes_(nodes.data()), index_(nodes.size()) {
  slots.assign(index_.slots(), 0);
  slots_ = slots.data();
}

/// Each step is taken for all children before the next, so that their cache misses overlap. Whether
/// a child is new cannot be predicted, so only the last step, which few reach, branches on it.
void GroupTable::add(const Litter& litter) {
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

    std::array<Collision, Litter::kRoom> meetings;
    std::size_t met = 0;
    for (std::uint32_t i = 0; i < children; ++i) {
      const MergeIndex::Slot found = slots[homes[i]];
      const std::uint32_t is_new = found == 0;
      slots[homes[i]] = found | (-is_new & index.slot_for(keys[i], size));
      nodes[size] = {litter.boards[i], litter.paths[i]};
      size += is_new;
      meetings[met] = {i, index.node_in(found)};
      met += 1 - is_new;
    }
    size_ = size;

    std::size_t strangers = 0;
    for (const Collision meeting : std::span(meetings).first(met)) {
      Node& twin = nodes[meeting.node];
      const bool same = same_planes(twin.board, litter.boards[meeting.child]);
      twin.paths = saturating_add(twin.paths, litter.paths[meeting.child] & -Count{same});
      meetings[strangers] = meeting;
      strangers += same ? 0 : 1;
    }

    for (const auto [i, node] : std::span(meetings).first(strangers))
      probe({litter.boards[i], litter.paths[i]}, keys[i], homes[i]);
  });
}

void GroupTable::probe(const Node& child, std::uint32_t key, std::uint32_t home) {
  for (std::uint32_t place = index_.after(home);; place = index_.after(place)) {
    MergeIndex::Slot& slot = slots_[place];
    if (slot == 0) {
      slot = index_.slot_for(key, size_);
      nodes_[size_++] = child;
      return;
    }
    Node& twin = nodes_[index_.node_in(slot)];
    if (index_.may_match(slot, key) && same_planes(twin.board, child.board)) {
      twin.paths = saturating_add(twin.paths, child.paths);
      return;
    }
  }
}

}  // namespace gridmate::cpu
