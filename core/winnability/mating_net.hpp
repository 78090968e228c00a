#pragma once

// A mate needs a checker, and each neighbour of the king attacked or filled by one of its own men.
// This file looks for such a net within a FutureBounds. Wherever it simplifies, it allows more.

#include "core/board/move.hpp"
#include "core/winnability/reach.hpp"

namespace gridmate::winnability {

/// Whether a FutureBounds can be had, and speaks of every mate that may yet be given.
GM_INLINE bool suits_static_proof(const Board& board) {
  return !board.castling_rooks() && !board.en_passant() && !checkers(board);
}

/// Other moves are the ones that make a failed static proof worth another try.
GM_INLINE bool is_reversible(const Board& board, Move move) {
  return !is_capture(board, move) && !contains(board.pawns(), move.from());
}

namespace detail {

// Here the winner is always the mover of the board, whoever has the turn.
inline constexpr Side kWinner = Side::kMover;
inline constexpr Side kLoser = Side::kWaiter;

/// One way to check the loser's king.
struct Check {
  Square king;
  Square from;
  Bitboard free_to_parry;  ///< where a defender is neither pinned nor facing a double check

  GM_SHARED Bitboard line() const { return between(king, from) | bit(from); }
};

GM_SHARED Bitboard attacks_from(Piece piece, Square from, Bitboard walls) {
  switch (piece) {
    case Piece::kBishop: return bishop_attacks(from, walls);
    case Piece::kRook: return rook_attacks(from, walls);
    case Piece::kQueen: return bishop_attacks(from, walls) | rook_attacks(from, walls);
    default: return close_attacks<kWinner>(piece, bit(from));
  }
}

/// The squares from which a defender is sure to capture the checker or to interpose.
GM_SHARED Bitboard parrying_squares(const Reach& defender, const Check& check) {
  if (defender.promotes) return 0;
  if (defender.piece != Piece::kPawn) return close_attacks<kLoser>(defender.piece, check.line());
  return attacks_of_pawns<1>(bit(check.from)) | shift<0, 1>(between(check.king, check.from));
}

/// Whether each of `flights` can be given a blocker of its own. By Hall's theorem, that is so if
/// every set of them is within reach of as many blockers as it has squares.
GM_SHARED bool can_block(Bitboard flights, std::span<const Bitboard> blockers) {
  for (Bitboard some = flights; some; some = (some - 1) & flights) {
    int within_reach = 0;
    for (const Bitboard posts : blockers) within_reach += (posts & some) != 0;
    if (within_reach < popcount(some)) return false;
  }
  return true;
}

class NetFinder {
 public:
  GM_SHARED explicit NetFinder(const FutureBounds& bounds)
      : winner_(bounds.army(kWinner)), loser_(bounds.army(kLoser)), walls_(bounds.walls()) {
    for (const Reach& man : winner_.men()) {
      attacked_twice_ |= attacked_ & man.attacks;
      attacked_ |= man.attacks;
      if (man.piece != Piece::kBishop) attacked_by_non_bishops_ |= man.attacks;
    }
  }

  GM_SHARED Bitboard mating_squares() const {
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
  GM_SHARED bool can_mate(Square king, const Reach& checker) const {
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
  GM_SHARED Bitboard free_to_parry(Square king) const {
    if (!contains(attacked_twice_, king)) return kAllSquares;
    return contains(attacked_by_non_bishops_, king) ? 0 : slider_rays<Slide::kStraight>(king);
  }

  /// Whether the winner's king, from one square, and the loser's own men can take these flights.
  GM_SHARED bool can_close(Bitboard flights, const Check& check) const {
    std::array<Bitboard, kMostMen> posts;
    std::size_t count = 0;
    Bitboard blockable = 0;
    for (const Reach& man : loser_.men()) {
      const Bitboard parries = parrying_squares(man, check) & check.free_to_parry;
      posts[count] = man.squares & flights & ~check.line() & ~parries;
      blockable |= posts[count];
      count += posts[count] != 0;
    }
    const auto closes = [&](Bitboard left) {
      return !(left & ~blockable) && can_block(left, {posts.data(), count});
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

}  // namespace detail

/// Whether mating_squares() is sure to find some, at a small part of its cost. It is in most
/// positions of real games: a piece can clear a pawn's file, and the new queen can reach all around
/// the king.
GM_INLINE bool has_open_road(const Board& seen_by_mover, Side winner) {
  const Board board = winner == Side::kMover ? seen_by_mover : pass(seen_by_mover);
  const Bitboard own = board.pieces<Side::kMover>();
  const Bitboard king = board.kings() & ~own;
  const auto raided_by = [&](Piece piece, Bitboard men) {
    return detail::flood(men & own, ~(own | king),
                         [piece](Bitboard set) { return close_attacks<Side::kMover>(piece, set); });
  };
  const Bitboard raided = raided_by(Piece::kRook, board.sliders<Slide::kStraight>()) |
                          raided_by(Piece::kKnight, board.knights()) |
                          raided_by(Piece::kBishop, board.bishops());
  const Bitboard open = ~board.occupied() | (raided & ~own);
  const Bitboard queens =
      detail::flood(board.pawns() & own, open, detail::advance<Side::kMover>) & kRank8;
  const Bitboard reach = detail::flood(queens & (0 - queens), open,
                                       [](Bitboard set) { return attacks_of_kings(set); });
  return !((king | attacks_of_kings(king)) & ~attacks_of_kings(reach));
}

/// A superset of the squares of `board` on which `winner` can ever mate the other king. So an empty
/// set proves that it cannot win. The board must suit a static proof. `bounds` is
/// room to work in.
GM_OUTLINED Bitboard mating_squares(const Board& board, Side winner, FutureBounds& bounds) {
  bounds.look_from(winner == detail::kWinner ? board : pass(board));
  if (!bounds.walls()) return kAllSquares;
  const Bitboard squares = detail::NetFinder(bounds).mating_squares();
  return winner == detail::kWinner ? squares : mirror(squares);
}

}  // namespace gridmate::winnability
