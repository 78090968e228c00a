#pragma once

#include "core/attacks.hpp"

namespace gridmate {

/// The squares of one castling move, in standard chess and Chess960 alike.
struct Castling {
  Square king_from;
  Square rook_from;

  GM_INLINE bool kingside() const { return rook_from > king_from; }
  GM_INLINE Square king_to() const { return square_at(kingside() ? 6 : 2, rank_of(king_from)); }
  GM_INLINE Square rook_to() const { return square_at(kingside() ? 5 : 3, rank_of(king_from)); }

  /// The squares that the king crosses or ends on, none of which may be attacked.
  GM_INLINE Bitboard king_path() const { return between(king_from, king_to()) | bit(king_to()); }

  GM_INLINE Bitboard must_be_empty() const {
    return (between(king_from, rook_from) | king_path() | bit(rook_to())) &
           ~(bit(king_from) | bit(rook_from));
  }
};

}  // namespace gridmate
