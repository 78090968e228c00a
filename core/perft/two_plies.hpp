#pragma once

// The last two plies of perft, with most moves never played. See docs/perft-algorithm.md.

#include "core/perft/mobility.hpp"

namespace gridmate {
namespace detail {

/// A sink that sums the replies to plain moves, and passes the sharp ones on.
template <class Sink>
class MoveSorter {
 public:
  GM_INLINE MoveSorter(const Board& board, Sink& sharp)
      : board_(board), king_threats_(board), mobility_(board, king_threats_), sharp_(sharp) {
    anchors_ = king_threats_.anchors | mobility_.promotion_squares();
    landings_ = ~(board.occupied() | king_threats_.screens | mobility_.promotion_squares());
  }

  template <MoveStyle G>
  GM_INLINE void piece_moves(Square from, Bitboard targets) {
    Bitboard plain = contains(anchors_, from) ? 0 : targets & open_landings() & ~threats<G>(from);
    if (plain && contains(mobility_.costly(), from)) {
      const int cost = mobility_.cost_of_standing(from, plain);
      regained_ += cost * popcount(plain);
    }
    record(plain);
    sharp_.template piece_moves<G>(from, targets ^ plain);
  }

  template <int Step>
  GM_INLINE void pawn_moves(Bitboard targets) {
    if constexpr (Step == 8 || Step == 16) {
      Bitboard plain =
          targets & open_landings() & ~(king_threats_.pawn_threats | anchors_ << Step | kRank8);
      if constexpr (Step == 16) {
        // Beside an enemy pawn, a double step may allow en passant.
        plain &= ~attacks_of_pawns<0>(board_.pawns() & ~board_.mover);
      }
      for (const Square to : Squares(plain & mobility_.costly() << Step)) {
        Bitboard target = bit(to);
        const int cost = mobility_.cost_of_standing(to - Step, target);
        regained_ += target ? cost : 0;
        plain ^= target ^ bit(to);
      }
      record(plain);
      targets ^= plain;
    }
    sharp_.template pawn_moves<Step>(targets);
  }

  GM_INLINE void castling(Move move) { sharp_.castling(move); }
  GM_INLINE void en_passant(Move move) { sharp_.en_passant(move); }

  GM_INLINE int plain_replies() const {
    return plain_moves_ * mobility_.moves() + regained_ - mobility_.cost_of_landing(arrivals_);
  }

 private:
  GM_INLINE Bitboard open_landings() const { return landings_ & ~arrivals_.full(); }

  template <MoveStyle G>
  GM_INLINE Bitboard threats(Square from) const {
    if (G == MoveStyle::kKnight) return king_threats_.knight_threats;
    if (G == MoveStyle::kKing) return king_threats_.king_threats;
    if (contains(board_.queens(), from))
      return king_threats_.diagonal_threats | king_threats_.straight_threats;
    return G == MoveStyle::kDiagonal ? king_threats_.diagonal_threats
                                     : king_threats_.straight_threats;
  }

  GM_INLINE void record(Bitboard plain) {
    plain_moves_ += popcount(plain);
    arrivals_.add(plain & mobility_.costly());
  }

  const Board& board_;
  KingThreats king_threats_;
  Mobility mobility_;
  Sink& sharp_;
  Bitboard anchors_;
  Bitboard landings_;
  Arrivals arrivals_;
  int plain_moves_ = 0;
  int regained_ = 0;
};

}  // namespace detail

/// The replies to all plain moves: the quiet ones that spare the enemy king. Every other move is
/// sharp, and goes to one of the visitors; perft(2) is this plus their count_replies().
template <class Visit, class VisitCastling>
GM_INLINE int count_plain_replies(const Board& board, Visit&& visit,
                                  VisitCastling&& visit_castling) {
  MoveVisitor<Visit, VisitCastling> visitor{visit, visit_castling};
  detail::MoveSorter<decltype(visitor)> sorter(board, visitor);
  generate_moves(board, sorter);
  return sorter.plain_replies();
}

GM_INLINE int count_replies(const Board& board, Move move) {
  return count_moves(play_loosely(board, move));
}

}  // namespace gridmate
