#pragma once

#include <cstdint>

#include "core/portability.hpp"

namespace gridmate {

/// A set of squares: bit 0 is a1, bit 7 is h1 and bit 63 is h8.
using Bitboard = std::uint64_t;
using Square = int;

inline constexpr Bitboard kAllSquares = ~Bitboard{0};
inline constexpr Bitboard kFileA = 0x0101010101010101;
inline constexpr Bitboard kFileH = kFileA << 7;
inline constexpr Bitboard kRank1 = 0xff;
inline constexpr Bitboard kRank8 = kRank1 << 56;
inline constexpr Bitboard kDarkSquares = 0xaa55aa55aa55aa55;

GM_INLINE constexpr Square square_at(int file, int rank) { return 8 * rank + file; }
GM_INLINE constexpr int file_of(Square square) { return square & 7; }
GM_INLINE constexpr int rank_of(Square square) { return square >> 3; }
GM_INLINE constexpr Bitboard bit(Square square) { return Bitboard{1} << square; }
GM_INLINE constexpr Bitboard file_squares(int file) { return kFileA << file; }
GM_INLINE constexpr Bitboard rank_squares(int rank) { return kRank1 << (8 * rank); }
GM_INLINE constexpr bool contains(Bitboard set, Square square) { return (set >> square) & 1; }
GM_INLINE constexpr Bitboard without_first(Bitboard set) { return set & (set - 1); }
GM_INLINE constexpr bool several(Bitboard set) { return without_first(set) != 0; }

GM_INLINE int popcount(Bitboard set) {
#ifdef __CUDA_ARCH__
  return __popcll(set);
#else
  return __builtin_popcountll(set);
#endif
}

/// The lowest square of a set that is not empty.
GM_INLINE Square first_square(Bitboard set) {
#ifdef __CUDA_ARCH__
  // A GPU works on halves. Spelling them out takes a third of the integer instructions of __ffsll.
  const auto low = static_cast<unsigned>(set);
  Square square = 0;
  asm("bfind.shiftamt.u32 %0, %1;" : "=r"(square) : "r"(__brev(low ? low : set >> 32)));
  return low ? square : square + 32;
#else
  return __builtin_ctzll(set);
#endif
}

/// The highest square of a set that is not empty.
GM_INLINE Square last_square(Bitboard set) {
#ifdef __CUDA_ARCH__
  return 63 - __clzll(static_cast<long long>(set));
#else
  return 63 - __builtin_clzll(set);
#endif
}

/// The same squares, seen from the other side of the board: ranks swap, files stay.
GM_INLINE Bitboard mirror(Bitboard set) {
#ifdef __CUDA_ARCH__
  const auto reverse_bytes = [](Bitboard half) { return Bitboard{__byte_perm(half, 0, 0x0123)}; };
  return reverse_bytes(set) << 32 | reverse_bytes(set >> 32);
#else
  return __builtin_bswap64(set);
#endif
}

GM_INLINE constexpr Square mirror_square(Square square) { return square ^ 56; }

/// Moves every square by a number of files (-2 to 2) and ranks. What leaves the board is lost.
/// `Set` is a Bitboard, or a vector of them.
template <int Files, int Ranks, class Set>
GM_INLINE constexpr Set shift(Set set) {
  constexpr Bitboard kStaying = kFileA * (Files >= 0 ? 0xff >> Files : (0xff << -Files) & 0xff);
  constexpr int kStep = 8 * Ranks + Files;
  if constexpr (kStep >= 0) {
    return (set & kStaying) << kStep;
  } else {
    return (set & kStaying) >> -kStep;
  }
}

/// `for (const Square square : Squares(set))` visits a set from its lowest square up.
class Squares {
 public:
  struct End {};

  GM_INLINE explicit Squares(Bitboard set) : left_(set) {}

  GM_INLINE Squares begin() const { return *this; }
  GM_INLINE static End end() { return {}; }
  GM_INLINE bool operator!=(End /*end*/) const { return left_ != 0; }
  GM_INLINE Square operator*() const { return first_square(left_); }
  GM_INLINE void operator++() { left_ = without_first(left_); }

 private:
  Bitboard left_;
};

}  // namespace gridmate
