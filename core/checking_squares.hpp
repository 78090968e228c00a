#pragma once

#include "core/movegen.hpp"

namespace gridmate {

/// Where the mover's men may give check. The sets hold every check, and a few other moves: all
/// promotions, and all moves of a man that may uncover one. Castling and en passant are not judged.
class CheckingSquares {
 public:
  GM_INLINE explicit CheckingSquares(const Board& board)
      : CheckingSquares(board, board.king<Side::kWaiter>()) {}

  template <Gait G>
  GM_INLINE Bitboard of_piece(Square from) const {
    Bitboard checks = G == Gait::kDiagonal   ? diagonal_
                      : G == Gait::kStraight ? straight_
                      : G == Gait::kKnight   ? knight_
                                             : 0;
    constexpr bool kSlides = G == Gait::kDiagonal || G == Gait::kStraight;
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

}  // namespace gridmate
