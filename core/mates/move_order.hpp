#pragma once

// The order in which a search for mate tries moves when it keeps no list of them.

#include "core/rules/movegen.hpp"

namespace gridmate {

/// Where the mover's men may give check. The sets hold every check, and a few other moves: all
/// promotions, and all moves of a man that may uncover one. Castling and en passant are not judged.
class CheckingSquares {
 public:
  GM_INLINE explicit CheckingSquares(const Board& board)
      : CheckingSquares(board, board.king<Side::kWaiter>()) {}

  template <MoveStyle G>
  GM_INLINE Bitboard of_piece(Square from) const {
    Bitboard checks = G == MoveStyle::kDiagonal   ? diagonal_
                      : G == MoveStyle::kStraight ? straight_
                      : G == MoveStyle::kKnight   ? knight_
                                                  : 0;
    constexpr bool kSlides = G == MoveStyle::kDiagonal || G == MoveStyle::kStraight;
    if (kSlides && contains(queens_, from)) checks = diagonal_ | straight_;
    return contains(unfiltered_, from) ? kAllSquares : checks;
  }

  template <int Step>
  GM_INLINE Bitboard of_pawns() const {
    return pawn_ | unfiltered_ << Step;
  }

 private:
  GM_INLINE CheckingSquares(const Board& board, Square king)
      : diagonal_(bishop_attacks(king, board.occupied())),
        straight_(rook_attacks(king, board.occupied())),
        knight_(knight_attacks(king)),
        pawn_(attacks_of_pawns<-1>(bit(king)) | kRank8),
        queens_(board.queens()),
        unfiltered_(uncovering<Slide::kDiagonal>(board, king, diagonal_) |
                    uncovering<Slide::kStraight>(board, king, straight_)) {}

  /// The men in sight of the enemy king that have one of the mover's sliders behind them.
  template <Slide S>
  GM_INLINE static Bitboard uncovering(const Board& board, Square king, Bitboard sight) {
    Bitboard men = 0;
    for (const Square slider : Squares(slider_rays<S>(king) & board.sliders<S>() & board.mover)) {
      men |= between(king, slider) & sight;
    }
    return men;
  }

  Bitboard diagonal_;  ///< this and the next three: where each kind of man gives check
  Bitboard straight_;
  Bitboard knight_;
  Bitboard pawn_;
  Bitboard queens_;
  Bitboard unfiltered_;  ///< origins from which any move will do
};

/// Each legal move is of just one kind. The values are bits of a set of kinds.
enum MoveKind : unsigned {
  kCheckingMoves = 1,  ///< those of CheckingSquares, castling and en passant
  kSharpMoves = 2,     ///< the other captures and moves of the king
  kQuietMoves = 4,
  kAllMoves = kCheckingMoves | kSharpMoves | kQuietMoves,
};

namespace detail {

/// A sink that passes on the moves of some kinds.
template <class Sink>
class KindFilter {
 public:
  GM_INLINE KindFilter(const Board& board, unsigned kinds, Sink& sink)
      : sink_(sink), checks_(board), victims_(board.pieces<Side::kWaiter>()), kinds_(kinds) {}

  template <MoveStyle G>
  GM_INLINE void piece_moves(Square from, Bitboard targets) {
    const Bitboard sharp = G == MoveStyle::kKing ? kAllSquares : victims_;
    sink_.template piece_moves<G>(from, targets & wanted(checks_.of_piece<G>(from), sharp));
  }

  template <int Step>
  GM_INLINE void pawn_moves(Bitboard targets) {
    sink_.template pawn_moves<Step>(targets & wanted(checks_.of_pawns<Step>(), victims_));
  }

  GM_INLINE void castling(Move move) {
    if (kinds_ & kCheckingMoves) sink_.castling(move);
  }

  GM_INLINE void en_passant(Move move) {
    if (kinds_ & kCheckingMoves) sink_.en_passant(move);
  }

 private:
  GM_INLINE Bitboard wanted(Bitboard checks, Bitboard sharp) const {
    const auto if_wanted = [&](MoveKind kind, Bitboard set) { return kinds_ & kind ? set : 0; };
    return if_wanted(kCheckingMoves, checks) | if_wanted(kSharpMoves, ~checks & sharp) |
           if_wanted(kQuietMoves, ~checks & ~sharp);
  }

  Sink& sink_;
  CheckingSquares checks_;
  Bitboard victims_;
  unsigned kinds_;
};

/// A sink that keeps one set of moves of each promise, so that it never loops over a set.
class DefenceChooser {
 public:
  GM_INLINE DefenceChooser(const Board& board, Move killer)
      : board_(board), checks_(board), killer_(killer) {}

  template <MoveStyle G>
  GM_INLINE void piece_moves(Square from, Bitboard targets) {
    if (from == killer_.from()) killer_targets_ |= targets;
    offer(from, targets, checks_.of_piece<G>(from));
  }

  template <int Step>
  GM_INLINE void pawn_moves(Bitboard targets) {
    killer_targets_ |= targets & bit(killer_.from()) << Step;
    offer(-Step, targets, checks_.of_pawns<Step>());
  }

  GM_INLINE void castling(Move move) { any_.offer(move.from(), bit(move.to())); }
  GM_INLINE void en_passant(Move move) { any_.offer(move.from(), bit(move.to())); }

  GM_INLINE Move choice() const {
    Set best{killer_.from(), killer_targets_ & bit(killer_.to())};
    best.offer(checking_.origin, checking_.targets);
    best.offer(capturing_.origin, capturing_.targets);
    best.offer(any_.origin, any_.targets);
    if (!best.targets) return kNullMove;
    const Square to = first_square(best.targets);
    const Square from = best.origin < 0 ? to + best.origin : best.origin;
    const bool promotes = contains(board_.pawns(), from) && contains(kRank8, to);
    return {from, to, promotes ? Piece::kQueen : Piece::kNone};
  }

 private:
  /// The first that was offered and is not empty.
  struct Set {
    int origin = 0;  ///< a square, or for pawns the step back from a target, which is negative
    Bitboard targets = 0;

    GM_INLINE void offer(int new_origin, Bitboard new_targets) {
      origin = targets ? origin : new_origin;
      targets = targets ? targets : new_targets;
    }
  };

  GM_INLINE void offer(int origin, Bitboard targets, Bitboard checks) {
    checking_.offer(origin, targets & checks);
    capturing_.offer(origin, targets & board_.occupied());
    any_.offer(origin, targets);
  }

  const Board& board_;
  CheckingSquares checks_;
  Move killer_;
  Bitboard killer_targets_ = 0;
  Set checking_;
  Set capturing_;
  Set any_;
};

}  // namespace detail

/// Calls `visit(move)` for each legal move of these `kinds`.
template <class Visit>
GM_INLINE void for_each_move_of(unsigned kinds, const Board& board, Visit&& visit) {
  MoveVisitor<Visit> visitor{visit, visit};
  detail::KindFilter filter(board, kinds, visitor);
  generate_moves(board, filter);
}

/// The legal move that is likeliest to ward off a mate, or kNullMove if there is none: `killer`,
/// which did so on a like board, else a check, a capture, or a step of the king.
GM_INLINE Move likeliest_defence(const Board& board, Move killer) {
  detail::DefenceChooser chooser(board, killer);
  generate_moves(board, chooser);
  return chooser.choice();
}

}  // namespace gridmate
