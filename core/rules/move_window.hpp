#pragma once

#include <array>

#include "core/rules/movegen.hpp"

namespace gridmate {

/// A visitor that keeps a run of the moves it is shown. Unlike a MoveList it is small enough for a
/// device; the rare board with more moves is generated again for each further run.
class MoveWindow {
 public:
  static constexpr int kCapacity = 64;

  GM_INLINE MoveWindow() {}  // NOLINT(*-use-equals-default): that would let {} zero the array

  /// Empties the window, which will then keep the moves from number `first` on.
  GM_INLINE void reset(int first) {
    first_ = first;
    total_ = 0;
  }

  GM_INLINE void operator()(Move move) {
    const auto index = static_cast<unsigned>(total_++ - first_);
    if (index < kCapacity) moves_[index] = move;
  }

  /// The moves that were shown, kept or not.
  GM_INLINE int total() const { return total_; }
  GM_INLINE bool is_last() const { return first_ + kCapacity >= total_; }
  GM_INLINE int next_first() const { return first_ + kCapacity; }

  GM_INLINE int size() const { return is_last() ? total_ - first_ : kCapacity; }
  GM_INLINE Move* begin() { return moves_.data(); }
  GM_INLINE Move* end() { return moves_.data() + size(); }
  GM_INLINE Move& operator[](int index) { return moves_[index]; }

 private:
  int first_ = 0;
  int total_ = 0;
  std::array<Move, kCapacity> moves_;
};

/// Whether `holds` for a legal move. It is inlined once, and not called after its first `true`.
template <class Predicate>
GM_INLINE bool any_move(const Board& board, Predicate&& holds) {
  MoveWindow window;
  for (int first = 0; first == 0 || !window.is_last(); first = window.next_first()) {
    window.reset(first);
    for_each_move(board, window);
    for (const Move move : window) {
      if (holds(move)) return true;
    }
  }
  return false;
}

}  // namespace gridmate
