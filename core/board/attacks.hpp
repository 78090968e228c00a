#pragma once

#include <array>

#include "core/board/bitboard.hpp"

namespace gridmate {

/// Magic bitboards with one index width for all squares, so a lookup needs no shift or offset.
template <int IndexBits>
struct SliderTable {
  struct alignas(16) Magic {
    Bitboard blockers;
    std::uint64_t multiplier;
  };

  std::array<Magic, 64> magics;
  std::array<Bitboard, 64> rays;
  std::array<Bitboard, 64 << IndexBits> attacks;

  GM_INLINE unsigned index(Square from, Bitboard occupied) const {
    const Magic magic = magics[from];
    const auto hash = ((occupied & magic.blockers) * magic.multiplier) >> (64 - IndexBits);
    return (static_cast<unsigned>(from) << IndexBits) + static_cast<unsigned>(hash);
  }
};

/// What castling with one rook asks of the back rank.
struct alignas(16) CastlingPath {
  Bitboard must_be_empty;
  Bitboard must_be_safe;  ///< the squares that the king crosses or ends on
};

/// All squares for each plane that a kind of piece is in, and none for the others.
struct PieceTraits {
  Bitboard straight;
  Bitboard diagonal;
  Bitboard special;
};

/// Holds no pointers, so that a device takes it as a plain copy.
struct AttackTables {
  std::array<std::array<Bitboard, 64>, 2> pawn;  ///< advancing down, and up
  std::array<Bitboard, 64> knight;
  std::array<Bitboard, 64> king;
  std::array<Bitboard, 64> diagonal_to_neighbours;
  std::array<Bitboard, 64> straight_to_neighbours;
  std::array<Bitboard, 64 * 64> between;
  std::array<Bitboard, 64 * 64> beyond;
  std::array<Bitboard, 2 * 8 * 64> approaches;  ///< see core/rules/notation.hpp
  std::array<PieceTraits, 8> traits;
  std::array<CastlingPath, 64 * 8> castling;
  SliderTable<9> bishop;
  SliderTable<12> rook;

  /// Fills one entry of a slider's attacks, from its magics and rays and from `beyond`.
  template <int IndexBits>
  GM_INLINE void fill_attacks(SliderTable<IndexBits>& slider, Square from,
                              Bitboard occupied) const {
    Bitboard reached = slider.rays[from];
    for (const Square blocker : Squares(occupied)) reached &= ~beyond[64 * from + blocker];
    slider.attacks[slider.index(from, occupied)] = reached;
  }
};

namespace detail {

struct HostAttackTables : AttackTables {
  HostAttackTables() noexcept;
};

inline const HostAttackTables host_attack_tables;

#ifdef __CUDACC__
/// In cuda/attack_tables.cuh, so that only the source files which include that have a copy.
__device__ const AttackTables& device_attack_tables();
#endif

GM_INLINE const AttackTables& attack_tables() {
#ifdef __CUDA_ARCH__
  return device_attack_tables();
#else
  return host_attack_tables;
#endif
}

}  // namespace detail

/// The two ways to slide. A queen does both.
enum class Slide { kDiagonal, kStraight };

template <Slide S>
GM_INLINE const auto& slider_table() {
  if constexpr (S == Slide::kDiagonal) {
    return detail::attack_tables().bishop;
  } else {
    return detail::attack_tables().rook;
  }
}

/// The squares that a slider reaches, the first occupied one in each direction included.
template <Slide S>
GM_INLINE Bitboard slider_attacks(Square from, Bitboard occupied) {
  return slider_table<S>().attacks[slider_table<S>().index(from, occupied)];
}

/// The squares that a slider reaches on an empty board.
template <Slide S>
GM_INLINE Bitboard slider_rays(Square from) {
  return slider_table<S>().rays[from];
}

/// The squares of those rays that have another behind them.
template <Slide S>
GM_INLINE Bitboard slider_blockers(Square from) {
  return slider_table<S>().magics[from].blockers;
}

/// The squares from which a slider on an empty board reaches a neighbour of `king`.
template <Slide S>
GM_INLINE Bitboard rays_to_neighbours(Square king) {
  return S == Slide::kDiagonal ? detail::attack_tables().diagonal_to_neighbours[king]
                               : detail::attack_tables().straight_to_neighbours[king];
}

GM_INLINE Bitboard bishop_attacks(Square from, Bitboard occupied) {
  return slider_attacks<Slide::kDiagonal>(from, occupied);
}

GM_INLINE Bitboard rook_attacks(Square from, Bitboard occupied) {
  return slider_attacks<Slide::kStraight>(from, occupied);
}

template <int Up>
GM_INLINE Bitboard pawn_attacks(Square from) {
  return detail::attack_tables().pawn[Up > 0][from];
}

GM_INLINE Bitboard knight_attacks(Square from) { return detail::attack_tables().knight[from]; }
GM_INLINE Bitboard king_attacks(Square from) { return detail::attack_tables().king[from]; }

/// The squares strictly between two on one line; empty if they share none.
GM_INLINE Bitboard between(Square a, Square b) {
  return detail::attack_tables().between[64 * a + b];
}

/// The squares that `blocker` hides from `viewer`, up to the edge; empty if they share no line.
GM_INLINE Bitboard beyond(Square viewer, Square blocker) {
  return detail::attack_tables().beyond[64 * viewer + blocker];
}

/// Those of `others` with nothing between them and `square`. None or one takes no branch.
GM_INLINE Bitboard in_sight(Square square, Bitboard others, Bitboard occupied) {
  Bitboard hidden = 0;
  Bitboard left = others;
  do {
    const Square other = first_square(left | bit(63));
    hidden |= Bitboard{(between(square, other) & occupied) != 0} << other;
    left = without_first(left);
  } while (left);
  return others & ~hidden;
}

GM_INLINE CastlingPath castling_path(Square king, Square rook) {
  return detail::attack_tables().castling[8 * king + file_of(rook)];
}

/// All squares attacked by a set of pawns that advance `Up` ranks (1 or -1) a move.
template <int Up, class Set>
GM_INLINE constexpr Set attacks_of_pawns(Set pawns) {
  return shift<-1, Up>(pawns) | shift<1, Up>(pawns);
}

template <class Set>
GM_INLINE constexpr Set attacks_of_knights(Set knights) {
  const Set one_file = shift<-1, 0>(knights) | shift<1, 0>(knights);
  const Set two_files = shift<-2, 0>(knights) | shift<2, 0>(knights);
  return shift<0, 2>(one_file) | shift<0, -2>(one_file) | shift<0, 1>(two_files) |
         shift<0, -1>(two_files);
}

template <class Set>
GM_INLINE constexpr Set attacks_of_kings(Set kings) {
  const Set beside = shift<-1, 0>(kings) | shift<1, 0>(kings);
  return beside | shift<0, 1>(beside | kings) | shift<0, -1>(beside | kings);
}

}  // namespace gridmate
