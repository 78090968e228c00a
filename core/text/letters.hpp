#pragma once

// The letters of pieces and squares.

#include "core/board/board.hpp"
#include "core/text/ascii.hpp"

namespace gridmate {

/// The English capital. The letters lie in one word, so that a device needs no table.
GM_INLINE constexpr char letter_of(Piece piece) {
  constexpr std::uint64_t kLetters = 0x4b4e52505142522d;  // "-RBQPRNK", from the lowest byte up
  return static_cast<char>(kLetters >> 8 * static_cast<int>(piece));
}

/// The piece of an English capital, or kNone.
GM_INLINE constexpr Piece piece_of(char letter) {
  using enum Piece;
  return letter == 'P'   ? kPawn
         : letter == 'N' ? kKnight
         : letter == 'B' ? kBishop
         : letter == 'R' ? kRook
         : letter == 'Q' ? kQueen
         : letter == 'K' ? kKing
                         : kNone;
}

GM_INLINE constexpr bool is_square(const char* text) {
  return is_file(text[0]) && is_rank(text[1]);
}

GM_INLINE constexpr Square square_named(const char* text) {
  return square_at(text[0] - 'a', text[1] - '1');
}

template <class Out>
GM_INLINE void spell_square(Out& out, Square square) {
  out.put(static_cast<char>('a' + file_of(square)));
  out.put(static_cast<char>('1' + rank_of(square)));
}

}  // namespace gridmate
