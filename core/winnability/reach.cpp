#include "core/winnability/reach.hpp"

namespace gridmate::winnability {
namespace {

/// All that is connected to `from` by repeating `step` within `open`.
template <class Step>
Bitboard flood(Bitboard from, Bitboard open, Step step) {
  for (Bitboard last = 0; last != from;) {
    last = from;
    from |= step(from) & open;
  }
  return from;
}

/// A slide is a row of single steps, so the shortest moves are enough to find where a piece can go.
void roam(Reach& man, Piece piece, Bitboard from, Bitboard open) {
  const auto step = [piece](Bitboard set) { return close_attacks<Side::kMover>(piece, set); };
  const Bitboard region = flood(from, open, step);
  man.squares |= region;
  man.attacks |= step(region);
}

template <Side S>
Bitboard advance(Bitboard set) {
  return shift<0, kUp<S>>(set);
}

template <Side S>
Bitboard file_ahead(Bitboard square) {
  const Bitboard file = file_squares(file_of(first_square(square)));
  return file & ~square & (S == Side::kMover ? ~(square - 1) : square - 1);
}

bool keeps_to_its_file(const Reach& man) {
  return man.piece == Piece::kPawn && !man.mortal && !man.promotes &&
         !(man.squares & ~file_squares(file_of(first_square(man.home))));
}

/// The squares that stop a pawn as long as it has made no capture: it cannot overtake a pawn that
/// stays on the same file for ever.
template <Side S>
Bitboard file_barriers(const Reach& pawn, const Army& own, const Army& enemy) {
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
void march(Reach& pawn, const Army& own, const Army& enemy, Bitboard open) {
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
Bitboard guarded_by(const Board& board, Bitboard walls) {
  const Bitboard own = walls & board.pieces<S>();
  return close_attacks<S>(Piece::kPawn, own & board.pawns()) |
         close_attacks<S>(Piece::kKnight, own & board.knights()) |
         close_attacks<S>(Piece::kBishop, own & board.sliders<Slide::kDiagonal>()) |
         close_attacks<S>(Piece::kRook, own & board.sliders<Slide::kStraight>()) |
         close_attacks<S>(Piece::kKing, own & board.kings());
}

Reach at_rest(const Board& board, Square square) {
  return {board.piece_on(square), bit(square), bit(square), 0, false, false};
}

}  // namespace

Army::Army(const Board& board, Bitboard men)
    : king(at_rest(board, first_square(men & board.kings()))), squares(men & ~board.kings()) {
  for (const Square square : Squares(squares)) men_[size_++] = at_rest(board, square);
}

Outlook::Outlook(const Board& board)
    : board_(board),
      mover_(board, board.pieces<Side::kMover>()),
      waiter_(board, board.pieces<Side::kWaiter>()),
      walls_(board.occupied()) {
  for (bool widened = true; widened && walls_;) {
    widened = widen<Side::kMover>(mover_, waiter_);
    widened |= widen<Side::kWaiter>(waiter_, mover_);
  }
}

/// Allows what side `S` can do within the present bounds, and says whether that widened them.
template <Side S>
bool Outlook::widen(Army& own, Army& enemy) {
  bool widened = false;
  const auto extend = [&](Reach& man, auto move) {
    const Reach before = man;
    move();
    widened |= man.squares != before.squares || man.promotes != before.promotes;
    if (man.squares != man.home) walls_ &= ~man.home;
  };

  const Bitboard safe = ~guarded_by<kOpponent<S>>(board_, walls_);
  extend(own.king, [&] { roam(own.king, Piece::kKing, own.king.squares, safe & ~walls_); });
  Bitboard threats = own.king.attacks & safe;
  for (Reach& man : own.men()) {
    if (man.piece == Piece::kPawn) {
      extend(man, [&] { march<S>(man, own, enemy, ~walls_); });
    } else {
      extend(man, [&] { roam(man, man.piece, man.squares, ~walls_); });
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

}  // namespace gridmate::winnability
