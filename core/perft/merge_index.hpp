#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include "core/board/board.hpp"
#include "core/portability.hpp"

namespace gridmate {

GM_INLINE Board waiters_men(const Board& board) {
  return {board.straight & ~board.mover, board.diagonal & ~board.mover,
          board.special & ~board.mover};
}

/// Boards with a child in common have the same waiter's men, unless one was captured. A frontier
/// in the order of this key has them in groups, and groups with the same pawns near each other.
/// Two groups may share a key, which costs time and nothing else.
GM_INLINE std::uint32_t group_key(const Board& board) {
  constexpr int kPawnBits = 9;
  const Board men = waiters_men(board);
  const std::uint64_t all = hash(men);
  const std::uint64_t pawns = men.pawns() * 0x9e3779b97f4a7c15;
  return static_cast<std::uint32_t>(pawns >> (64 - kPawnBits) << (32 - kPawnBits) |
                                    all >> (32 + kPawnBits));
}

/// The layout of an open-addressed table that finds a frontier's nodes by their hash.
///
/// A slot is 0, or holds a node's index plus one. Its spare bits hold part of the hash, which saves
/// most looks at the wrong node. A match is always confirmed by comparing whole boards.
class MergeIndex {
 public:
  using Slot = std::uint32_t;

  static constexpr std::size_t kMaxNodes = (std::size_t{1} << 31) - 1;
  static constexpr std::size_t kBytesPerNode = 3 * sizeof(Slot) / 2;

  explicit MergeIndex(std::size_t nodes)
      : slots_(static_cast<std::uint32_t>(nodes * kBytesPerNode / sizeof(Slot) + 1)),
        node_mask_(static_cast<Slot>(std::bit_ceil(nodes + 1) - 1)) {}

  GM_INLINE std::uint32_t slots() const { return slots_; }

  GM_INLINE std::uint32_t home(std::uint64_t hash) const { return ((hash >> 32) * slots_) >> 32; }
  GM_INLINE std::uint32_t after(std::uint32_t place) const {
    return place + 1 == slots_ ? 0 : place + 1;
  }

  GM_INLINE Slot slot_for(std::uint64_t hash, std::uint32_t node) const {
    return (static_cast<Slot>(hash) & ~node_mask_) | (node + 1);
  }

  GM_INLINE std::uint32_t node_in(Slot slot) const { return (slot & node_mask_) - 1; }

  GM_INLINE bool may_match(Slot slot, std::uint64_t hash) const {
    return ((slot ^ static_cast<Slot>(hash)) & ~node_mask_) == 0;
  }

 private:
  std::uint32_t slots_;
  Slot node_mask_;
};

}  // namespace gridmate
