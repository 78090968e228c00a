#pragma once

#include <array>
#include <vector>

#include "core/board/move.hpp"
#include "core/perft/merge_index.hpp"
#include "host/cpu/lanes/lanes.hpp"
#include "host/cpu/perft/frontier.hpp"
#include "host/cpu/perft/tuning.hpp"

namespace gridmate::cpu {

/// A third of the instructions of hash().
GM_INLINE std::uint64_t quick_hash(const Board& board) {
  const auto fold = [](Bitboard a, Bitboard b) {
    const __uint128_t product = __uint128_t{a ^ 0x9e3779b97f4a7c15} * (b ^ 0xd1b54a32d192ed03);
    return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
  };
  return fold(board.straight, board.special) + fold(board.diagonal, board.mover);
}

/// The children of a few parents, as they were played.
struct alignas(64) Litter {
  static constexpr std::size_t kRoom = perft_tuning::kLitterNodes + kMaxMoves + kLanes;

  std::array<Board, kRoom> boards;
  std::array<Count, kRoom> paths;
  std::array<std::uint32_t, kRoom> parents;  ///< their places, if they are to be linked
  std::array<std::uint32_t, kRoom> nodes;    ///< where a GroupTable has put each
  std::size_t size = 0;
};

/// The distinct children of one group.
class GroupTable {
 public:
  /// It fills `nodes`, and must be given fewer children than there is room for.
  GroupTable(std::span<Node> nodes, std::vector<MergeIndex::Slot>& slots);

  std::uint32_t size() const { return size_; }
  void add(Litter& litter);

 private:
  std::uint32_t probe(const Node& child, std::uint32_t key, std::uint32_t home);

  Node* nodes_;
  MergeIndex index_;
  MergeIndex::Slot* slots_;
  std::uint32_t size_ = 0;
};

}  // namespace gridmate::cpu
