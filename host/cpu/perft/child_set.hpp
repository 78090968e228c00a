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
  static constexpr std::size_t kBytesPerNode = sizeof(Node) + MergeIndex::kBytesPerNode;

  /// Gets the children of one group or more, each group's up to the next of `ends`.
  using Take =
      std::function<void(std::span<const Node> children, std::span<const std::size_t> ends)>;

  /// A group with more than `capacity` children is merged in pieces.
  ChildSet(std::size_t capacity, bool merge, const SliceFilter& slice_filter, Take take);

  void add_children(const Frontier& parents, std::size_t begin, std::size_t end);

  /// Hands over what is left.
  void flush();

 private:
  std::size_t play_some(const Frontier& parents, std::size_t begin, std::size_t end,
                        std::size_t enough);
  std::size_t add_group(const Frontier& parents, std::size_t begin, std::size_t end);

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
  std::vector<MergeIndex::Slot> slots_;
};

}  // namespace gridmate::cpu
