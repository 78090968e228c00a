#pragma once

#include <functional>
#include <memory>
#include <span>
#include "core/perft/slice_filter.hpp"
#include "core/rules/move_list.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/lanes/lanes.hpp"
#include "host/cpu/perft/group_table.hpp"

namespace gridmate::cpu {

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
  ChildSet(std::size_t capacity, bool merge, const SliceFilter& slice_filter, Take take);

  void add_children(const Frontier& parents, std::size_t begin, std::size_t end);

  /// Hands over what is left.
  void flush();

 private:
  std::size_t play_some(const Frontier& parents, std::size_t begin, std::size_t end,
                        std::size_t enough);
  std::size_t add_group(const Frontier& parents, std::size_t begin, std::size_t end);

  void link_litter();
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
