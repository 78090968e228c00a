#pragma once

#include <array>

#include "core/movegen.hpp"

namespace gridmate {

/// Moves in an array, for host code: on a device it would live in slow local memory.
class MoveList {
 public:
  GM_INLINE MoveList() {}  // NOLINT(*-use-equals-default): that would let {} zero the array

  /// The legal moves of a board.
  GM_INLINE explicit MoveList(const Board& board) { for_each_move(board, *this); }

  /// Appends, so that a list can serve as a visitor.
  GM_INLINE void operator()(Move move) { moves_[size_++] = move; }

  GM_INLINE const Move* begin() const { return moves_.data(); }
  GM_INLINE const Move* end() const { return moves_.data() + size_; }
  GM_INLINE int size() const { return size_; }
  GM_INLINE Move operator[](int index) const { return moves_[index]; }

 private:
  int size_ = 0;
  std::array<Move, kMaxMoves> moves_;
};

}  // namespace gridmate
