#pragma once

#include <array>
#include <vector>

#include "core/board/move.hpp"
#include "core/perft/merge_index.hpp"
#include "host/cpu/lanes/lanes.hpp"
#include "host/cpu/perft/frontier.hpp"
#include "host/cpu/perft/tuning.hpp"

namespace gridmate::cpu {

/// The children of a few parents, as they were played.
struct alignas(64) Litter {
  static constexpr std::size_t kRoom = perft_tuning::kLitterNodes + kMaxMoves + kLanes;

  std::array<Board, kRoom> boards;
  std::array<Count, kRoom> paths;
  std::size_t size = 0;
};

/// The distinct children of one group.
class GroupTable {
 public:
  /// It fills `nodes`, and must be given fewer children than there is room for.
  GroupTable(std::span<Node> nodes, std::vector<MergeIndex::Slot>& slots);

  std::uint32_t size() const { return size_; }
  void add(const Litter& litter);

 private:
  void probe(const Node& child, std::uint32_t key, std::uint32_t home);

  Node* nodes_;
  MergeIndex index_;
  MergeIndex::Slot* slots_;
  std::uint32_t size_ = 0;
};

}  // namespace gridmate::cpu
