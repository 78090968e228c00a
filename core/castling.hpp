#pragma once

#include "core/bitboard.hpp"

namespace gridmate {

/// Where castling puts the king and the rook, in standard chess and Chess960 alike.
struct Castling {
  Square king_from;
  Square rook_from;

  GM_INLINE bool kingside() const { return rook_from > king_from; }
  GM_INLINE Square king_to() const { return square_at(kingside() ? 6 : 2, rank_of(king_from)); }
  GM_INLINE Square rook_to() const { return square_at(kingside() ? 5 : 3, rank_of(king_from)); }
};

}  // namespace gridmate
