#pragma once

// What networks see of a game. docs/training.md describes each kind of planes.

#include <cstring>

#include "core/keys/polyglot.hpp"
#include "core/rows/sample.hpp"

namespace gridmate {

/// All that planes and masks are made of.
struct alignas(16) Recent {
  Position now;
  std::uint32_t ply = 0;
  Recurrences recurrences;
  std::array<Board, kRecentPositions - 1> earlier{};  ///< the latest first; empty before the start
};

enum class PlaneKind : std::uint8_t { kPieces, kLc0, kAlphaZero };

/// In the order of PlaneKind.
inline constexpr std::array<std::string_view, 3> kPlaneKindNames = {"pieces", "lc0", "alphazero"};

GM_INLINE constexpr int plane_count(PlaneKind kind) {
  return kind == PlaneKind::kPieces ? 12 : kind == PlaneKind::kLc0 ? 112 : 119;
}

/// The others have a byte a square.
GM_INLINE constexpr bool has_floats(PlaneKind kind) { return kind == PlaneKind::kAlphaZero; }

/// Of 32 bits, in one plane.
GM_INLINE constexpr int words_in_plane(PlaneKind kind) { return has_floats(kind) ? 64 : 16; }

/// One value on some squares, and zeros on the rest.
struct Plane {
  Bitboard squares;
  std::uint32_t value = 1;  ///< a byte, or the bits of a float

  /// A word of the plane as it lies in memory.
  template <PlaneKind Kind>
  GM_INLINE std::uint32_t word(int number) const {
    if constexpr (has_floats(Kind)) {
      return contains(squares, number) ? value : 0;
    } else {
      // The product has bit i of these four at bit 8 * i.
      const auto four = static_cast<std::uint32_t>(squares >> 4 * number) & 15;
      return (four * 0x00204081 & 0x01010101) * value;
    }
  }
};

namespace detail {

/// `which` counts the six kinds of the present mover, and then the opponent's. The ranks are as the
/// present mover sees them.
GM_INLINE Bitboard recent_men(const Recent& recent, int ago, int which) {
  const Board& board = ago == 0 ? recent.now.board : recent.earlier[ago - 1];
  const bool same_mover = ago % 2 == 0;
  const Bitboard men = pieces_of_kind(board, piece_by_value(which % 6)) &
                       ((which < 6) == same_mover ? board.mover : ~board.mover);
  return same_mover ? men : mirror(men);
}

/// `which` counts the mover's queenside and kingside, and then the opponent's.
GM_INLINE Bitboard all_if_right(const Board& board, int which) {
  const Bitboard own = which < 2 ? board.pieces<Side::kMover>() : board.pieces<Side::kWaiter>();
  return all_if(has_castling_right(board, own, which % 2 != 0));
}

GM_INLINE Plane pieces_plane(const Recent& recent, int plane) {
  const Position& now = recent.now;
  return {now.oriented_set(
      recent_men(recent, 0, now.turn == Color::kWhite ? plane : (plane + 6) % 12))};
}

GM_INLINE Plane lc0_plane(const Recent& recent, int plane) {
  const Position& now = recent.now;
  const int ago = plane / 13;
  const int which = plane % 13;
  if (ago < kRecentPositions) {
    return {which < 12 ? recent_men(recent, ago, which)
                       : all_if(contains(recent.recurrences.stood_before, ago))};
  }
  if (which < 4) return {all_if_right(now.board, which)};
  if (which == 4) return {all_if(now.turn == Color::kBlack)};
  if (which == 5) return {kAllSquares, now.halfmove_clock < 255 ? now.halfmove_clock : 255U};
  return {all_if(which == 7)};
}

GM_INLINE Plane float_plane(Bitboard squares, float value = 1) {
  Plane plane{squares};
  std::memcpy(&plane.value, &value, sizeof value);
  return plane;
}

/// pgx has the far rank first.
GM_INLINE Plane alphazero_plane(const Recent& recent, int plane) {
  const Position& now = recent.now;
  const int ago = plane / 14;
  const int which = plane % 14;
  if (ago < kRecentPositions) {
    const bool repeats = contains(recent.recurrences.stands_twice, ago);
    return float_plane(which < 12 ? mirror(recent_men(recent, ago, which))
                                  : all_if(repeats == (which == 13)));
  }
  if (which == 0) return float_plane(all_if(now.turn == Color::kBlack));
  if (which == 1) return float_plane(kAllSquares, static_cast<float>(recent.ply) / 512);
  if (which < 6) return float_plane(all_if_right(now.board, which - 2));
  // XLA turns pgx's division by 100 into this product, which may differ in the last bit.
  return float_plane(kAllSquares, static_cast<float>(now.halfmove_clock) * 0.01F);
}

}  // namespace detail

template <PlaneKind Kind>
GM_INLINE Plane plane_of(const Recent& recent, int plane) {
  if constexpr (Kind == PlaneKind::kPieces) return detail::pieces_plane(recent, plane);
  if constexpr (Kind == PlaneKind::kLc0) return detail::lc0_plane(recent, plane);
  if constexpr (Kind == PlaneKind::kAlphaZero) return detail::alphazero_plane(recent, plane);
}

}  // namespace gridmate
