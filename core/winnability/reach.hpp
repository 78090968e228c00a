#pragma once

#include <array>
#include <span>

#include "core/board/board.hpp"

namespace gridmate::winnability {

/// A side's men, without its king. A device keeps them in its small shared memory, so it takes only
/// material that a game can have.
#ifdef __CUDA_ARCH__
inline constexpr std::size_t kMostMen = 15;
#else
inline constexpr std::size_t kMostMen = 62;
#endif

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
  /// Each stands where it is.
  GM_SHARED void muster(const Board& board, Bitboard men) {
    king = at_rest(board, first_square(men & board.kings()));
    squares = men & ~board.kings();
    size_ = 0;
    for (const Square square : Squares(squares)) men_[size_++] = at_rest(board, square);
  }

  /// All but the king.
  GM_INLINE std::span<Reach> men() { return {men_.data(), size_}; }
  GM_INLINE std::span<const Reach> men() const { return {men_.data(), size_}; }

  Reach king;
  Bitboard squares;  ///< where any man but the king may stand

 private:
  GM_SHARED static Reach at_rest(const Board& board, Square square) {
    return {board.piece_on(square), bit(square), bit(square), 0, false, false};
  }

  std::array<Reach, kMostMen> men_;
  std::size_t size_;
};

/// What pieces of one kind attack at the shortest range, which nothing can block.
template <Side S>
GM_SHARED Bitboard close_attacks(Piece piece, Bitboard from) {
  switch (piece) {
    case Piece::kPawn: return attacks_of_pawns<kUp<S>>(from);
    case Piece::kKnight: return attacks_of_knights(from);
    case Piece::kBishop: return attacks_of_pawns<1>(from) | attacks_of_pawns<-1>(from);
    case Piece::kQueen:
    case Piece::kKing: return attacks_of_kings(from);
    default: return shift<1, 0>(from) | shift<-1, 0>(from) | shift<0, 1>(from) | shift<0, -1>(from);
  }
}

namespace detail {

/// All that is connected to `from` by repeating `step` within `open`.
template <class Step>
GM_SHARED Bitboard flood(Bitboard from, Bitboard open, Step step) {
  for (Bitboard last = 0; last != from;) {
    last = from;
    from |= step(from) & open;
  }
  return from;
}

/// A slide is a row of single steps, so the shortest moves are enough to find where a piece can go.
GM_SHARED void roam(Reach& man, Piece piece, Bitboard from, Bitboard open) {
  const auto step = [piece](Bitboard set) { return close_attacks<Side::kMover>(piece, set); };
  const Bitboard region = flood(from, open, step);
  man.squares |= region;
  man.attacks |= step(region);
}

template <Side S>
GM_SHARED Bitboard advance(Bitboard set) {
  return shift<0, kUp<S>>(set);
}

template <Side S>
GM_SHARED Bitboard file_ahead(Bitboard square) {
  const Bitboard file = file_squares(file_of(first_square(square)));
  return file & ~square & (S == Side::kMover ? ~(square - 1) : square - 1);
}

GM_SHARED bool keeps_to_its_file(const Reach& man) {
  return man.piece == Piece::kPawn && !man.mortal && !man.promotes &&
         !(man.squares & ~file_squares(file_of(first_square(man.home))));
}

/// The squares that stop a pawn as long as it has made no capture: it cannot overtake a pawn that
/// stays on the same file for ever.
template <Side S>
GM_SHARED Bitboard file_barriers(const Reach& pawn, const Army& own, const Army& enemy) {
  const Bitboard ahead = file_ahead<S>(pawn.home);
  Bitboard barriers = 0;
  for (const Reach& other : enemy.men()) {
    if ((other.home & ahead) && keeps_to_its_file(other)) barriers |= other.home;
  }
  for (const Reach& other : own.men()) {
    if ((other.home & ahead) && keeps_to_its_file(other)) {
      barriers |= other.squares & ~advance<kOpponent<S>>(other.squares);  // its farthest square
    }
  }
  return barriers;
}

/// En passant needs no case of its own: its victim could have stopped on the square it crossed.
template <Side S>
GM_SHARED void march(Reach& pawn, const Army& own, const Army& enemy, Bitboard open) {
  const Bitboard straight =
      flood(pawn.home, open & ~file_barriers<S>(pawn, own, enemy), advance<S>);
  const auto captures = [&](Bitboard set) { return attacks_of_pawns<kUp<S>>(set) & enemy.squares; };
  const Bitboard path = straight | flood(captures(straight), open, [&](Bitboard set) {
                          return advance<S>(set) | captures(set);
                        });
  pawn.squares |= path;
  pawn.attacks |= attacks_of_pawns<kUp<S>>(path);
  if (const Bitboard promotions = path & (kRank1 | kRank8)) {
    pawn.promotes = true;
    roam(pawn, Piece::kQueen, promotions, open);
    roam(pawn, Piece::kKnight, promotions, open);
  }
}

/// The squares that the walls of side `S` attack for ever.
template <Side S>
GM_SHARED Bitboard guarded_by(const Board& board, Bitboard walls) {
  const Bitboard own = walls & board.pieces<S>();
  return close_attacks<S>(Piece::kPawn, own & board.pawns()) |
         close_attacks<S>(Piece::kKnight, own & board.knights()) |
         close_attacks<S>(Piece::kBishop, own & board.sliders<Slide::kDiagonal>()) |
         close_attacks<S>(Piece::kRook, own & board.sliders<Slide::kStraight>()) |
         close_attacks<S>(Piece::kKing, own & board.kings());
}

}  // namespace detail

/// Bounds that hold in every position that can follow from a board, whoever is to move.
///
/// It starts from "nothing moves and nothing is captured", and widens that until no move from a
/// position within the bounds leads out of them. So they hold for ever, by induction on the moves.
/// The board must have no castling rights and no en passant square.
class FutureBounds {
 public:
  GM_SHARED void look_from(const Board& board) {
    board_ = board;
    mover_.muster(board, board.pieces<Side::kMover>());
    waiter_.muster(board, board.pieces<Side::kWaiter>());
    walls_ = board.occupied();
    for (bool widened = true; widened && walls_;) {
      widened = widen<Side::kMover>(mover_, waiter_);
      widened |= widen<Side::kWaiter>(waiter_, mover_);
    }
  }

  /// The men that never move and are never captured. Without any, the rest is left unfinished.
  GM_INLINE Bitboard walls() const { return walls_; }

  GM_INLINE const Army& army(Side side) const { return side == Side::kMover ? mover_ : waiter_; }

 private:
  /// Allows what side `S` can do within the present bounds, and says whether that widened them.
  template <Side S>
  GM_SHARED bool widen(Army& own, Army& enemy) {
    bool widened = false;
    const auto extend = [&](Reach& man, auto move) {
      const Reach before = man;
      move();
      widened |= man.squares != before.squares || man.promotes != before.promotes;
      if (man.squares != man.home) walls_ &= ~man.home;
    };

    const Bitboard safe = ~detail::guarded_by<kOpponent<S>>(board_, walls_);
    extend(own.king,
           [&] { detail::roam(own.king, Piece::kKing, own.king.squares, safe & ~walls_); });
    Bitboard threats = own.king.attacks & safe;
    for (Reach& man : own.men()) {
      if (man.piece == Piece::kPawn) {
        extend(man, [&] { detail::march<S>(man, own, enemy, ~walls_); });
      } else {
        extend(man, [&] { detail::roam(man, man.piece, man.squares, ~walls_); });
      }
      own.squares |= man.squares;
      threats |= man.attacks;
    }

    for (Reach& victim : enemy.men()) {
      if (victim.mortal || !(victim.squares & threats)) continue;
      victim.mortal = true;
      walls_ &= ~victim.home;
      widened = true;
    }
    return widened;
  }

  Board board_;
  Army mover_;
  Army waiter_;
  Bitboard walls_;
};

}  // namespace gridmate::winnability
