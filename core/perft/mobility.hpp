#pragma once

#include "core/perft/king_threats.hpp"

namespace gridmate {

/// How many of a number of moves land on each square, up to three, as two bit planes.
struct Arrivals {
  Bitboard ones = 0;
  Bitboard twos = 0;

  GM_INLINE Bitboard any() const { return ones | twos; }
  GM_INLINE Bitboard full() const { return ones & twos; }
  GM_INLINE int on(Square square) const {
    return contains(ones, square) + 2 * contains(twos, square);
  }
  GM_INLINE int within(Bitboard set) const {
    return popcount(ones & set) + 2 * popcount(twos & set);
  }

  /// No square of `targets` may be full.
  GM_INLINE void add(Bitboard targets) {
    twos |= ones & targets;
    ones ^= targets;
  }
};

/// The waiter's moves, were it to move now, and what a piece of the mover on a square costs it.
///
/// While the KingThreats stands, only free pawns and sliders notice a quiet move. It gives them
/// back the cost of the square that it leaves, and takes the cost of the square that it lands on.
class Mobility {
 public:
  GM_INLINE Mobility(const Board& board, const KingThreats& king_threats)
      : board_(board), free_(board.pieces<Side::kWaiter>() & ~king_threats.pins.pins()) {
    ReachCounter counter;
    generate_king_moves<Side::kWaiter>(board, king_threats.king, king_threats.ready_rooks,
                                       ~king_threats.flights, counter);
    generate_army_moves<Side::kWaiter>(board, king_threats.pins, counter);
    moves_ = counter.count;
    diagonal_reach_ = counter.diagonal_reach;
    straight_reach_ = counter.straight_reach;

    const Bitboard pawns = board.pawns() & free_;
    const Bitboard empty = ~board.occupied();
    const Bitboard ahead = shift<0, -1>(pawns);
    west_captures_ = shift<-1, -1>(pawns);
    east_captures_ = shift<1, -1>(pawns);
    runways_ = ahead & rank_squares(5);
    stops_a_step_ = ahead | shift<0, -1>(runways_ & empty);
    stops_both_steps_ = runways_ & shift<0, 1>(empty);
    costly_ = diagonal_reach_ | straight_reach_ | west_captures_ | east_captures_ | stops_a_step_;
  }

  GM_INLINE int moves() const { return moves_; }

  /// The squares whose cost may be other than zero.
  GM_INLINE Bitboard costly() const { return costly_; }

  /// A move there counts four times, which the costs leave out.
  GM_INLINE Bitboard promotion_squares() const {
    return kRank1 & (west_captures_ | east_captures_ | stops_a_step_);
  }

  /// The cost of the piece on `from`. Where it moves along the line that it blocks, the costs of
  /// the two squares do not simply add up: such squares are taken out of `targets`.
  GM_INLINE int cost_of_standing(Square from, Bitboard& targets) const {
    const Bitboard double_step = runways_ | shift<0, -1>(runways_);
    if (contains(double_step, from)) targets &= ~(double_step & file_squares(file_of(from)));
    return contains(stops_a_step_, from) + contains(stops_both_steps_, from) -
           contains(west_captures_, from) - contains(east_captures_, from) +
           shadow<Slide::kDiagonal>(from, diagonal_reach_, targets) +
           shadow<Slide::kStraight>(from, straight_reach_, targets);
  }

  /// The costs of empty squares, summed over the moves that land on them.
  GM_INLINE int cost_of_landing(const Arrivals& arrivals) const {
    return arrivals.within(stops_a_step_) + arrivals.within(stops_both_steps_) -
           arrivals.within(west_captures_) - arrivals.within(east_captures_) +
           shadows<Slide::kDiagonal>(arrivals, diagonal_reach_) +
           shadows<Slide::kStraight>(arrivals, straight_reach_);
  }

 private:
  /// Counts moves, and notes the squares on which a piece would cut a slider short.
  struct ReachCounter : MoveCounter {
    Bitboard diagonal_reach = 0;
    Bitboard straight_reach = 0;

    template <MoveStyle G>
    GM_INLINE void piece_moves(Square from, Bitboard targets) {
      MoveCounter::piece_moves<G>(from, targets);
      if (G == MoveStyle::kDiagonal)
        diagonal_reach |= targets & slider_blockers<Slide::kDiagonal>(from);
      if (G == MoveStyle::kStraight)
        straight_reach |= targets & slider_blockers<Slide::kStraight>(from);
    }
  };

  template <Slide S>
  GM_INLINE int shadow(Square from, Bitboard reach, Bitboard& targets) const {
    if (!contains(reach, from)) return 0;
    const Bitboard seen = slider_attacks<S>(from, board_.occupied());
    Bitboard hidden = 0;
    for (const Square slider : Squares(seen & board_.sliders<S>() & free_)) {
      hidden |= beyond(slider, from);
      targets &= ~between(slider, from);
    }
    targets &= ~hidden;
    return popcount(seen & hidden & ~board_.pieces<Side::kWaiter>());
  }

  template <Slide S>
  GM_INLINE int shadows(const Arrivals& arrivals, Bitboard reach) const {
    const Bitboard landed = arrivals.any() & reach;
    if (!landed) return 0;
    int cost = 0;
    for (const Square slider : Squares(board_.sliders<S>() & free_)) {
      const Bitboard moves =
          slider_attacks<S>(slider, board_.occupied()) & ~board_.pieces<Side::kWaiter>();
      for (const Square square : Squares(moves & landed)) {
        cost += arrivals.on(square) * popcount(moves & beyond(slider, square));
      }
    }
    return cost;
  }

  const Board& board_;
  Bitboard free_;  ///< the waiter's pieces that are not pinned
  int moves_;
  Bitboard diagonal_reach_;
  Bitboard straight_reach_;
  Bitboard west_captures_;
  Bitboard east_captures_;
  Bitboard runways_;  ///< the squares in front of pawns that have not moved
  Bitboard stops_a_step_;
  Bitboard stops_both_steps_;
  Bitboard costly_;
};

}  // namespace gridmate
