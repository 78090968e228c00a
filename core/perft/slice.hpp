#pragma once

// A slice of a tree is the paths that have, at one ply, a key within a range. The key is where the
// waiter's men stand, so a slice holds whole groups (see group_key()), and loses no merging.

#include <cstdint>
#include <span>
#include <vector>

#include "core/board/board.hpp"

namespace gridmate {

using SliceKey = std::uint64_t;

/// The squares of a side's men, from its own side of the board. Leaving out the first rank makes
/// castling no change, and frees a byte.
GM_INLINE SliceKey key_of_men(Bitboard men) { return men & ~kRank1; }

GM_INLINE SliceKey slice_key(const Board& board) {
  return key_of_men(mirror(board.pieces<Side::kWaiter>()));
}

/// Distinct positions must fit in memory slice by slice, so the free byte divides their groups.
GM_INLINE SliceKey fine_slice_key(const Board& board) {
  return slice_key(board) | (hash(board) & kRank1);
}

struct Slice {
  SliceKey first = 0;
  SliceKey last = ~SliceKey{0};

  bool operator==(const Slice&) const = default;
  GM_INLINE bool is_whole() const { return first == 0 && last == ~SliceKey{0}; }
  GM_INLINE bool contains(SliceKey key) const { return key >= first && key <= last; }
};

/// A slice, cut at the keys that random games reach, into cells of about equal numbers of paths.
/// Checkpoints and shards number their work by it: to change it is to change their format.
class Cells {
 public:
  /// The games start from each of `boards` in turn, and last `plies`.
  Cells(Slice slice, std::span<const Board> boards, int plies, std::size_t games);

  std::size_t size() const { return firsts_.size(); }

  /// The cells from `begin` up to `end`, which are one at least.
  Slice slice(std::size_t begin, std::size_t end) const {
    return {firsts_[begin], end == size() ? last_ : firsts_[end] - 1};
  }

  /// The share of the games that ended within the slice.
  double share() const { return share_; }

 private:
  std::vector<SliceKey> firsts_;
  SliceKey last_;
  double share_;
};

}  // namespace gridmate
