#pragma once

#include <array>
#include <span>

#include "core/board.hpp"

namespace gridmate::winnability {

/// Bounds on all that one man can ever do.
struct Reach {
  Piece piece;
  Bitboard home;     ///< where it stands now
  Bitboard squares;  ///< where it may ever stand, also after promoting
  Bitboard attacks;  ///< what it may ever attack
  bool mortal;       ///< it may be captured
  bool promotes;
};

class Army {
 public:
  Army(const Board& board, Bitboard men);

  /// All but the king.
  std::span<Reach> men() { return {men_.data(), size_}; }
  std::span<const Reach> men() const { return {men_.data(), size_}; }

  Reach king;
  Bitboard squares = 0;  ///< where any man but the king may stand

 private:
  std::array<Reach, 62> men_;
  std::size_t size_ = 0;
};

/// Bounds that hold in every position that can follow from a board, whoever is to move.
///
/// It starts from "nothing moves and nothing is captured", and widens that until no move from a
/// position within the bounds leads out of them. So they hold for ever, by induction on the moves.
/// The board must have no castling rights and no en passant square.
class Outlook {
 public:
  explicit Outlook(const Board& board);

  /// The men that never move and are never captured. Without any, the rest is left unfinished.
  Bitboard walls() const { return walls_; }

  const Army& army(Side side) const { return side == Side::kMover ? mover_ : waiter_; }

 private:
  template <Side S>
  bool widen(Army& own, Army& enemy);

  Board board_;
  Army mover_;
  Army waiter_;
  Bitboard walls_;
};

/// What pieces of one kind attack at the shortest range, which nothing can block.
template <Side S>
Bitboard close_attacks(Piece piece, Bitboard from) {
  switch (piece) {
    case Piece::kPawn: return attacks_of_pawns<kUp<S>>(from);
    case Piece::kKnight: return attacks_of_knights(from);
    case Piece::kBishop: return attacks_of_pawns<1>(from) | attacks_of_pawns<-1>(from);
    case Piece::kQueen:
    case Piece::kKing: return attacks_of_kings(from);
    default: return shift<1, 0>(from) | shift<-1, 0>(from) | shift<0, 1>(from) | shift<0, -1>(from);
  }
}

}  // namespace gridmate::winnability
