#pragma once

#include "core/rules/movegen.hpp"

namespace gridmate {

/// How the mover's pieces bear on the waiter's king, and which quiet moves could change that.
///
/// A quiet move that neither leaves an anchor nor lands on a screen or a threat gives no check, and
/// keeps the waiter's pins, king moves and castling as they are. The sets may be too large, which
/// costs time; they are never too small.
class KingThreats {
 public:
  Square king;
  Constraints pins;      ///< on the waiter, were it to move
  Bitboard ready_rooks;  ///< the waiter's, as for rooks_ready_to_castle()
  Bitboard flights;      ///< the unattacked squares among those its king may want
  Bitboard anchors = 0;  ///< squares that no piece may leave
  Bitboard screens = 0;  ///< squares that no piece may land on

  // The squares from which such a piece would check, pin, or attack a flight square.
  Bitboard diagonal_threats = 0;
  Bitboard straight_threats = 0;
  Bitboard knight_threats;
  Bitboard king_threats;
  Bitboard pawn_threats;

  GM_INLINE explicit KingThreats(const Board& board) : king(board.king<Side::kWaiter>()) {
    pins.diagonal_pins = trace_pins<Slide::kDiagonal>(board);
    pins.straight_pins = trace_pins<Slide::kStraight>(board);
    screens |= pins.pins();
    flights = king_attacks(king) & ~board.pieces<Side::kWaiter>();
    watch_castling(board);

    // One attacker is enough to close a square, so only the first that is found must stay. Pieces
    // with few moves go first.
    const Bitboard ours = board.pieces<Side::kMover>();
    anchors |= attacks_of_pawns<-1>(flights) & board.pawns();
    flights &= ~attacks_of_pawns<1>(board.pawns() & ours);
    for (const Square from : Squares(board.knights() & ours)) close(from, knight_attacks(from));
    close(board.king<Side::kMover>(), king_attacks(board.king<Side::kMover>()));
    close_by_sliders<Slide::kDiagonal>(board);
    close_by_sliders<Slide::kStraight>(board);

    const Bitboard wanted = flights | bit(king);
    knight_threats = attacks_of_knights(wanted);
    king_threats = attacks_of_kings(flights);
    pawn_threats = attacks_of_pawns<-1>(wanted);
    if (board.sliders<Slide::kDiagonal>() & ours)
      diagonal_threats = threats<Slide::kDiagonal>(board);
    if (board.sliders<Slide::kStraight>() & ours)
      straight_threats = threats<Slide::kStraight>(board);
  }

 private:
  template <Slide S>
  GM_INLINE Bitboard trace_pins(const Board& board) {
    Bitboard lines = 0;
    for (const Square slider : Squares(slider_rays<S>(king) & board.sliders<S>() & board.mover)) {
      const Bitboard gap = between(king, slider);
      const Bitboard blockers = gap & board.occupied();
      // With one blocker gone, one or none would be left: a pin or a check.
      if (!several(without_first(blockers))) anchors |= blockers;
      if (!several(blockers) && !(blockers & board.mover)) {
        lines |= gap | bit(slider);
        anchors |= bit(slider);
      }
    }
    return lines;
  }

  GM_INLINE void watch_castling(const Board& board) {
    const Bitboard theirs = board.pieces<Side::kWaiter>();
    ready_rooks = rooks_ready_to_castle<Side::kWaiter>(board, king, pins);
    for (const Square rook : Squares(board.castling_rooks() & theirs)) {
      const CastlingPath path = castling_path(king, rook);
      if (path.must_be_empty & theirs) continue;
      anchors |= path.must_be_empty;
      screens |= path.must_be_empty;
      if (contains(ready_rooks, rook)) flights |= path.must_be_safe;
    }
  }

  GM_INLINE void close(Square attacker, Bitboard attacked) {
    if (attacked & flights) anchors |= bit(attacker);
    flights &= ~attacked;
  }

  template <Slide S>
  GM_INLINE void close_by_sliders(const Board& board) {
    const Bitboard near = ready_rooks ? kAllSquares : rays_to_neighbours<S>(king);
    for (const Square slider : Squares(board.sliders<S>() & board.mover & near)) {
      for (const Square flight : Squares(slider_rays<S>(slider) & flights)) {
        const Bitboard gap = between(slider, flight);
        const Bitboard blockers = gap & board.occupied();
        if (!several(blockers)) anchors |= blockers;
        if (!blockers) {
          close(slider, bit(flight));
          screens |= gap;
        }
      }
    }
  }

  template <Slide S>
  GM_INLINE Bitboard threats(const Board& board) const {
    const Bitboard occupied = board.occupied();
    const Bitboard pinnable = slider_attacks<S>(king, occupied) & ~board.mover;
    return slider_attacks<S>(king, occupied & ~pinnable) |
           detail::attacks_of_sliders<S>(flights, occupied);
  }
};

}  // namespace gridmate
