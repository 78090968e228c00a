#pragma once

// Rules out most mates by the waiter's next move, without playing it. Where the checking man comes
// from is not asked, so any one of the waiter's men may be gone from its square.

#include "host/cpu/slab/safety.hpp"

namespace gridmate::slab {

template <class Isa>
class MateScreen {
 public:
  using Lanes = slab::Lanes<Isa>;

  explicit MateScreen(const Slab<Isa>& slab) : slab_(slab) {}

  /// Looks at the slab as it is now, with the mover's king on a square. Returns those of `lanes` on
  /// which the waiter could uncover a check, and for which the screen does not hold.
  Lanes examine(Square king, const Lanes& lanes) {
    king_ = king;
    guards_known_ = 0;
    tied_.clear();
    return trace<Slide::kDiagonal>(lanes) | trace<Slide::kStraight>(lanes);
  }

  /// Those of `lanes` on which a check by a man that lands on `to` may be mate. Any slider
  /// is taken for a queen.
  Lanes where_mate_is_possible(Square to, Piece piece, Lanes lanes) {
    const auto answer = [&](Square from, const Lanes& men) {
      if (from != to) lanes &= ~men | tied_[from];
    };
    for_each_pawn_aimed_at<kMover>(slab_, to, answer);
    for (Bitboard left = between(king_, to) | bit(to); left; left = without_first(left)) {
      const Square square = first_square(left);
      for_each_officer_aimed_at<kMover>(slab_, square, answer);
      if (file_of(square) != file_of(to)) for_each_pusher<kMover>(slab_, square, ~Lanes{}, answer);
      if (!lanes.any()) return lanes;
    }

    // The man that lands is one of the attackers of its square, unless it is a pawn.
    if (contains(king_attacks(king_), to))
      lanes &= piece == Piece::kPawn ? guards_of(to).once : guards_of(to).twice;
    const Bitboard held = slab_.occupancy().template held_by<kMover>();
    const Bitboard shelter = held & ~bit(king_);
    const Bitboard covered = piece == Piece::kKnight ? knight_attacks(to)
                             : piece == Piece::kPawn
                                 ? pawn_attacks<-1>(to)
                                 : bishop_attacks(to, shelter) | rook_attacks(to, shelter);
    for (const Square flight : Squares(king_attacks(king_) & ~(held | covered | bit(to)))) {
      if (!lanes.any()) break;
      lanes &= slab_.template men<kMover>(flight).all | guards_of(flight).once;
    }
    return lanes;
  }

 private:
  static constexpr Side kMover = Side::kMover;
  static constexpr Side kWaiter = Side::kWaiter;

  /// The waiter's men that attack a square, or would if one of their own were gone.
  struct Guards {
    Lanes once;
    Lanes twice;

    GM_INLINE void add(const Lanes& men) {
      twice |= once & men;
      once |= men;
    }
  };

  GM_INLINE const Men<Bitboard>& waiters() const {
    return slab_.occupancy().template of<kWaiter>();
  }

  template <Slide Kind>
  GM_INLINE Lanes trace(const Lanes& lanes) {
    const Bitboard held = slab_.occupancy().template held_by<kMover>();
    const Bitboard second_walls = held & ~slider_attacks<Kind>(king_, held);
    Lanes uncovering{};
    const auto trace_ray = [&](int step, Square last) {
      // The boards with so many men of the mover, and of the waiter, on the way so far.
      Lanes behind[2][2] = {{lanes, {}}, {{}, {}}};
      Lanes pinning{};
      for (Square square = king_; square != last;) {
        const auto& cell = slab_[square += step];
        const Lanes& ours = cell.template of<kMover>().all;
        const Men<Lanes>& theirs = cell.template of<kWaiter>();
        uncovering |= behind[0][1] & theirs.template sliders<Kind>();
        pinning |= (behind[1][0] | behind[1][1]) & theirs.template sliders<Kind>();
        behind[1][1] =
            (behind[1][1] & cell.empty) | (behind[0][1] & ours) | (behind[1][0] & theirs.all);
        behind[1][0] = (behind[1][0] & cell.empty) | (behind[0][0] & ours);
        behind[0][1] = (behind[0][1] & cell.empty) | (behind[0][0] & theirs.all);
        behind[0][0] &= cell.empty;
      }
      tied_.add(between(king_, last) & slab_.occupancy().template of<kMover>().all, pinning);
    };
    for_each_ray_to<Kind>(king_, second_walls, waiters().template sliders<Kind>(), trace_ray);
    return uncovering;
  }

  const Guards& guards_of(Square square) {
    Guards& guards = guards_[square];
    if (contains(guards_known_, square)) return guards;
    guards_known_ |= bit(square);
    guards = {};
    const auto add = [&](Square /*from*/, const Lanes& men) { guards.add(men); };
    for_each_pawn_aimed_at<kWaiter>(slab_, square, add);
    for_each_knight_aimed_at<kWaiter>(slab_, square, add);
    for (const Square king : Squares(king_attacks(square) & waiters().kings))
      add(king, slab_.template men<kWaiter>(king).kings);
    add_sliders<Slide::kDiagonal>(square, guards);
    add_sliders<Slide::kStraight>(square, guards);
    return guards;
  }

  template <Slide Kind>
  GM_INLINE void add_sliders(Square target, Guards& guards) const {
    const Bitboard walls = slab_.occupancy().template held_by<kMover>() & ~bit(king_);
    const auto add_ray = [&](int step, Square last) {
      Lanes open = ~Lanes{};
      Lanes screened{};
      for (Square square = target; square != last;) {
        if ((square += step) == king_) continue;  // it casts no shadow
        const Men<Lanes>& men = slab_.template men<kWaiter>(square);
        guards.add((open | screened) & men.template sliders<Kind>());
        screened = (screened & slab_[square].empty) | (open & men.all);
        open &= slab_[square].empty;
      }
    };
    for_each_ray_to<Kind>(target, walls, waiters().template sliders<Kind>() & ~bit(king_), add_ray);
  }

  const Slab<Isa>& slab_;
  Square king_ = 0;
  Marks<Isa> tied_;  ///< the mover's men that may be pinned after the waiter's move
  Guards guards_[64];
  Bitboard guards_known_ = 0;
};

}  // namespace gridmate::slab
