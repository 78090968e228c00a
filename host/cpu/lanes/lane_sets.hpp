#pragma once

// Sets of squares on several boards at once, a board to each lane of a vector register.

#include "core/board/bitboard.hpp"

namespace gridmate {

template <class Set>
GM_INLINE Set where_empty(Set set) {
  return static_cast<Set>(set == 0);
}

namespace detail {

template <int Step, class Set>
GM_INLINE Set step(Set set) {
  if constexpr (Step > 0) {
    return set << Step;
  } else {
    return set >> -Step;
  }
}

}  // namespace detail

/// The squares that `sliders` reach in one direction, the first occupied one included. Lanes cannot
/// loop over pieces, so all move together (a Kogge-Stone fill).
template <int Files, int Ranks, class Set>
GM_INLINE Set slide_over(Set empty, Set sliders) {
  using detail::step;
  constexpr int kStep = 8 * Ranks + Files;
  constexpr Bitboard kNoWrap = shift<Files, 0>(kAllSquares);
  const Set one = empty & kNoWrap;
  const Set two = one & step<kStep>(one);
  const Set four = two & step<2 * kStep>(two);
  sliders |= one & step<kStep>(sliders);
  sliders |= two & step<2 * kStep>(sliders);
  sliders |= four & step<4 * kStep>(sliders);
  return step<kStep>(sliders) & kNoWrap;
}

}  // namespace gridmate
