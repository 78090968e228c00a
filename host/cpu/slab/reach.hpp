#pragma once

// Where men can go in a slab, were kings no concern. Visitors get a square and the boards on which
// the move is there, which may be none.

#include "host/cpu/slab/slab.hpp"

namespace gridmate::slab {

/// The squares from one square on in a direction, up to the edge or the first wall.
struct Ray {
  int step;
  Bitboard squares;
};

/// Visits the two lines of a kind of slider through a square, each as a ray up and a ray down.
template <Slide S, class Visit>
GM_INLINE void for_each_line(Square square, Bitboard walls, Visit visit) {
  const Bitboard seen = slider_attacks<S>(square, walls);
  const Bitboard above = seen & -bit(square);
  const Bitboard below = seen ^ above;
  if constexpr (S == Slide::kStraight) {
    const Bitboard file = file_squares(file_of(square));
    visit(Ray{8, above & file}, Ray{-8, below & file});
    visit(Ray{1, above & ~file}, Ray{-1, below & ~file});
  } else {
    const Bitboard west = file_squares(file_of(square)) - kFileA;
    visit(Ray{9, above & ~west}, Ray{-9, below & west});
    visit(Ray{7, above & west}, Ray{-7, below & ~west});
  }
}

template <Side S, class Isa, class Visit>
GM_INLINE void slide_along(const Slab<Isa>& slab, Square from, Ray ray, Lanes<Isa> lanes,
                           Visit visit) {
  Square to = from;
  for (int left = popcount(ray.squares & ~slab.occupancy().template held_by<S>()); left > 0;
       --left) {
    to += ray.step;
    visit(to, lanes & ~slab.template men<S>(to).all);
    lanes &= slab[to].empty;
  }
}

template <Side S, Slide Kind, class Isa, class Visit>
GM_INLINE void for_each_slide(const Slab<Isa>& slab, Square from, const Lanes<Isa>& lanes,
                              Visit visit) {
  for_each_line<Kind>(from, slab.occupancy().walls, [&](Ray up, Ray down) {
    slide_along<S>(slab, from, up, lanes, visit);
    slide_along<S>(slab, from, down, lanes, visit);
  });
}

/// For knights and kings.
template <Side S, class Isa, class Visit>
GM_INLINE void for_each_leap(const Slab<Isa>& slab, Bitboard targets, const Lanes<Isa>& lanes,
                             Visit visit) {
  for (const Square to : Squares(targets & ~slab.occupancy().template held_by<S>()))
    visit(to, lanes & ~slab.template men<S>(to).all);
}

template <Side S>
inline constexpr int kPawnRank = S == Side::kMover ? 1 : 6;

template <Side S, class Isa, class Visit>
GM_INLINE void for_each_push(const Slab<Isa>& slab, Square from, const Lanes<Isa>& pawns,
                             Visit visit) {
  constexpr int kStep = 8 * kUp<S>;
  const Lanes<Isa> single = pawns & slab[from + kStep].empty;
  visit(from + kStep, single);
  if (rank_of(from) == kPawnRank<S>) visit(from + 2 * kStep, single & slab[from + 2 * kStep].empty);
}

template <Side S, class Isa, class Visit>
GM_INLINE void for_each_pawn_capture(const Slab<Isa>& slab, Square from, const Lanes<Isa>& pawns,
                                     Visit visit) {
  const Bitboard victims = slab.occupancy().template of<kOpponent<S>>().all;
  for (const Square to : Squares(pawn_attacks<kUp<S>>(from) & victims))
    visit(to, pawns & slab.template men<kOpponent<S>>(to).all);
}

/// Visits the pawns that could be pushed to a square, on the boards where that is `empty`.
template <Side S, class Isa, class Visit>
GM_INLINE void for_each_pusher(const Slab<Isa>& slab, Square to, const Lanes<Isa>& empty,
                               Visit visit) {
  constexpr int kStep = 8 * kUp<S>;
  const Bitboard pawns = slab.occupancy().template of<S>().pawns;
  const Square near = to - kStep;
  const Square far = near - kStep;
  if (shift<0, -kUp<S>>(bit(to)) & pawns) visit(near, empty & slab.template men<S>(near).pawns);
  if (rank_of(to) == kPawnRank<S> + 2 * kUp<S> && contains(pawns, far))
    visit(far, empty & slab[near].empty & slab.template men<S>(far).pawns);
}

template <Side S, class Isa, class Visit>
GM_INLINE void for_each_pawn_aimed_at(const Slab<Isa>& slab, Square to, Visit visit) {
  for (const Square from :
       Squares(pawn_attacks<-kUp<S>>(to) & slab.occupancy().template of<S>().pawns))
    visit(from, slab.template men<S>(from).pawns);
}

template <Side S, class Isa, class Visit>
GM_INLINE void for_each_knight_aimed_at(const Slab<Isa>& slab, Square to, Visit visit) {
  for (const Square from : Squares(knight_attacks(to) & slab.occupancy().template of<S>().knights))
    visit(from, slab.template men<S>(from).knights);
}

template <Side S, Slide Kind, class Isa, class Visit>
GM_INLINE void for_each_slider_aimed_at(const Slab<Isa>& slab, Square to, Visit visit) {
  const Occupancy& occupancy = slab.occupancy();
  const Bitboard sliders = occupancy.of<S>().template sliders<Kind>();
  for (const Square from : Squares(slider_attacks<Kind>(to, occupancy.walls) & sliders)) {
    const Lanes<Isa>& men = slab.template men<S>(from).template sliders<Kind>();
    visit(from, slab.where_empty(between(from, to), men));
  }
}

/// Officers are the men other than pawns and the king.
template <Side S, class Isa, class Visit>
GM_INLINE void for_each_officer_aimed_at(const Slab<Isa>& slab, Square to, Visit visit) {
  for_each_knight_aimed_at<S>(slab, to, visit);
  for_each_slider_aimed_at<S, Slide::kDiagonal>(slab, to, visit);
  for_each_slider_aimed_at<S, Slide::kStraight>(slab, to, visit);
}

/// Calls `visit(step, last)` for each ray from a square that has some of `wanted`, of which `last`
/// is the furthest.
template <Slide Kind, class Visit>
GM_INLINE void for_each_ray_to(Square square, Bitboard walls, Bitboard wanted, Visit visit) {
  if (!(slider_attacks<Kind>(square, walls) & wanted)) return;
  for_each_line<Kind>(square, walls, [&](Ray up, Ray down) {
    if (const Bitboard found = up.squares & wanted) visit(up.step, last_square(found));
    if (const Bitboard found = down.squares & wanted) visit(down.step, first_square(found));
  });
}

/// The boards on which the nearest man along a ray is such a slider.
template <Side S, Slide Kind, class Isa>
GM_INLINE Lanes<Isa> slider_along(const Slab<Isa>& slab, Square square, Ray ray) {
  Lanes<Isa> found{};
  Lanes<Isa> open = ~found;
  for (Bitboard left = ray.squares & slab.occupancy().template of<S>().template sliders<Kind>();
       left; left &= ~bit(square)) {
    square += ray.step;
    found |= open & slab.template men<S>(square).template sliders<Kind>();
    open &= slab[square].empty;
  }
  return found;
}

}  // namespace gridmate::slab
