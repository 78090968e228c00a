// A mate needs a checker, and each neighbour of the king attacked or filled by one of its own men.
// This file looks for such a net within an Outlook. Wherever it simplifies, it allows more.

#include "core/winnability/mating_net.hpp"

#include "core/winnability/reach.hpp"

namespace gridmate::winnability {
namespace {

// Here the winner is always the mover of the board, whoever has the turn.
constexpr Side kWinner = Side::kMover;
constexpr Side kLoser = Side::kWaiter;

/// One way to check the loser's king.
struct Check {
  Square king;
  Square from;
  Bitboard free_to_parry;  ///< where a defender is neither pinned nor facing a double check

  Bitboard line() const { return between(king, from) | bit(from); }
};

Bitboard attacks_from(Piece piece, Square from, Bitboard walls) {
  switch (piece) {
    case Piece::kBishop: return bishop_attacks(from, walls);
    case Piece::kRook: return rook_attacks(from, walls);
    case Piece::kQueen: return bishop_attacks(from, walls) | rook_attacks(from, walls);
    default: return close_attacks<kWinner>(piece, bit(from));
  }
}

/// The squares from which a defender is sure to capture the checker or to interpose.
Bitboard parrying_squares(const Reach& defender, const Check& check) {
  if (defender.promotes) return 0;
  if (defender.piece != Piece::kPawn) return close_attacks<kLoser>(defender.piece, check.line());
  return attacks_of_pawns<1>(bit(check.from)) | shift<0, 1>(between(check.king, check.from));
}

/// Whether each of `flights` can be given a blocker of its own. `used` marks those that are taken.
bool can_block(Bitboard flights, std::span<const Bitboard> blockers, Bitboard used = 0) {
  if (!flights) return true;
  const Square flight = first_square(flights);
  Bitboard tried = 0;
  for (std::size_t index = 0; index < blockers.size(); ++index) {
    const Bitboard posts = blockers[index] & flights;
    const Bitboard mark = Bitboard{1} << index;
    if ((used & mark) || !contains(posts, flight) || posts == tried) continue;
    if (can_block(flights ^ bit(flight), blockers, used | mark)) return true;
    tried = posts;  // an equal blocker would fail in the same way
  }
  return false;
}

class NetFinder {
 public:
  explicit NetFinder(const Outlook& outlook)
      : winner_(outlook.army(kWinner)), loser_(outlook.army(kLoser)), walls_(outlook.walls()) {
    for (const Reach& man : winner_.men()) {
      attacked_twice_ |= attacked_ & man.attacks;
      attacked_ |= man.attacks;
      if (man.piece != Piece::kBishop) attacked_by_non_bishops_ |= man.attacks;
    }
  }

  Bitboard mating_squares() const {
    Bitboard found = 0;
    for (const Square king : Squares(loser_.king.squares & attacked_)) {
      for (const Reach& checker : winner_.men()) {
        if (!contains(checker.attacks, king) || !can_mate(king, checker)) continue;
        found |= bit(king);
        break;
      }
    }
    return found;
  }

 private:
  bool can_mate(Square king, const Reach& checker) const {
    const Bitboard by_others = attacked_twice_ | (attacked_ & ~checker.attacks);
    const Bitboard flights = king_attacks(king) & ~(walls_ & loser_.squares) & ~by_others;
    if (checker.promotes) return can_close(flights & ~checker.attacks, {king, king, 0});

    const Bitboard origins = checker.piece == Piece::kPawn
                                 ? attacks_of_pawns<-1>(bit(king))
                                 : attacks_from(checker.piece, king, walls_);
    for (const Square from : Squares(origins & checker.squares)) {
      const Bitboard covered = attacks_from(checker.piece, from, walls_ & ~bit(king));
      if (can_close(flights & ~covered, {king, from, free_to_parry(king)})) return true;
    }
    return false;
  }

  /// A pin or a double check takes a second man that bears on the king. If all such men are
  /// bishops, no move gives a double check, and they pin only along diagonals.
  Bitboard free_to_parry(Square king) const {
    if (!contains(attacked_twice_, king)) return kAllSquares;
    return contains(attacked_by_non_bishops_, king) ? 0 : slider_rays<Slide::kStraight>(king);
  }

  /// Whether the winner's king, from one square, and the loser's own men can take these flights.
  bool can_close(Bitboard flights, const Check& check) const {
    std::array<Bitboard, 62> posts;
    std::size_t count = 0;
    Bitboard blockable = 0;
    for (const Reach& man : loser_.men()) {
      const Bitboard parries = parrying_squares(man, check) & check.free_to_parry;
      posts[count] = man.squares & flights & ~check.line() & ~parries;
      blockable |= posts[count];
      count += posts[count] != 0;
    }
    const auto closes = [&](Bitboard left) {
      return !(left & ~blockable) && static_cast<std::size_t>(popcount(left)) <= count &&
             can_block(left, {posts.data(), count});
    };
    if (closes(flights)) return true;
    const Bitboard forbidden = king_attacks(check.king) | bit(check.king) | check.line();
    for (const Square helper :
         Squares(winner_.king.squares & attacks_of_kings(flights) & ~forbidden)) {
      if (closes(flights & ~king_attacks(helper))) return true;
    }
    return false;
  }

  const Army& winner_;
  const Army& loser_;
  Bitboard walls_;
  Bitboard attacked_ = 0;  ///< by the winner's men other than the king
  Bitboard attacked_twice_ = 0;
  Bitboard attacked_by_non_bishops_ = 0;
};

}  // namespace

Bitboard mating_squares(const Board& board, Side winner) {
  const Outlook outlook(winner == kWinner ? board : pass(board));
  if (!outlook.walls()) return kAllSquares;
  const Bitboard squares = NetFinder(outlook).mating_squares();
  return winner == kWinner ? squares : mirror(squares);
}

}  // namespace gridmate::winnability
