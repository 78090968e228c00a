#pragma once

#include <array>

#include "core/rules/movegen.hpp"

namespace gridmate {

/// Moves in an array, for host code: on a device it would live in slow local memory.
class MoveList {
 public:
  GM_INLINE MoveList() {}  // NOLINT(*-use-equals-default): that would let {} zero the array

  /// The legal moves of a board.
  GM_INLINE explicit MoveList(const Board& board) { for_each_move(board, *this); }

  /// Appends, so that a list can serve as a visitor.
  GM_INLINE void operator()(Move move) { moves_[size_++] = move; }

  /// Appends `move_to(square)` for each target. It writes four at a time, whether they are there or
  /// not, because where a loop over a few squares ends cannot be predicted.
  template <class MoveTo>
  GM_INLINE void add(Bitboard targets, MoveTo move_to) {
    Move* next = &moves_[size_];
    size_ += popcount(targets);
    do {
      for (int i = 0; i < kAtOnce; ++i, targets = without_first(targets))
        *next++ = move_to(first_square(targets | bit(63)));
    } while (targets);
  }

  GM_INLINE const Move* begin() const { return moves_.data(); }
  GM_INLINE const Move* end() const { return moves_.data() + size_; }
  GM_INLINE int size() const { return size_; }
  GM_INLINE Move operator[](int index) const { return moves_[index]; }

 private:
  static constexpr int kAtOnce = 4;

  int size_ = 0;
  std::array<Move, kMaxMoves + kAtOnce> moves_;
};

/// A sink that fills a list in the order of for_each_move(), and is quicker where most sets of
/// targets have some.
struct MoveLister {
  MoveList& list;

  template <MoveStyle>
  GM_INLINE void piece_moves(Square from, Bitboard targets) {
    list.add(targets, [from](Square to) { return Move(from, to); });
  }

  template <int Step>
  GM_INLINE void pawn_moves(Bitboard targets) {
    list.add(targets & ~kRank8, [](Square to) { return Move(to - Step, to); });
    MoveVisitor<MoveList>{list, list}.pawn_moves<Step>(targets & kRank8);
  }

  GM_INLINE void castling(Move move) { list(move); }
  GM_INLINE void en_passant(Move move) { list(move); }
};

}  // namespace gridmate
