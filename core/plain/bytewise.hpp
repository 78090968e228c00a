#pragma once

// The plain grammar is what programs write. Its scanners decline all else, and all that would earn
// an error or a warning; the tolerant readers in host/formats/ take that. What a scanner accepts,
// those read in the same way. See docs/input.md.
//
// The scanners are written over a few primitives, which a `Target` supplies. This one, for a GPU's
// thread, defines them. The CPU's is in host/formats/plain/. All text ends in "\n".

#include "core/plain/san.hpp"

namespace gridmate::plain {

/// For find(): any blank.
inline constexpr char kBlank = '\0';

template <char... Wanted>
constexpr bool is_one_of(char c) {
  return ((Wanted == kBlank ? is_blank(c) : c == Wanted) || ...);
}

struct Bytewise {
  /// The first of `Wanted` from `at` on. If there is none before `limit`, that or a later place.
  template <char... Wanted>
  GM_INLINE static const char* find(const char* at, const char* limit) {
    while (at < limit && !is_one_of<Wanted...>(*at)) ++at;
    return at;
  }

  GM_INLINE static const char* find_brace(const char* at, const char* limit) {
    return find<'{', '}'>(at, limit);
  }

  GM_INLINE static const char* move(const char* at, MoveToken& token) {
    return scan_move(at, token);
  }

  /// Says whether the first field of a FEN has eight ranks of eight squares. `board` must be empty,
  /// and is seen from White.
  GM_INLINE static bool placement(std::string_view field, Board& board) {
    int rank = 7;
    int file = 0;
    for (const char c : field) {
      if (c == '/') {
        if (file != 8 || --rank < 0) return false;
        file = 0;
      } else if (is_rank(c)) {
        file += c - '0';
      } else {
        const Piece piece = piece_of(static_cast<char>(c & ~0x20));
        if (piece == Piece::kNone || file >= 8) return false;
        board.put(piece, square_at(file, rank));
        board.mover |= Bitboard{c < 'a'} << square_at(file++, rank);
      }
    }
    return rank == 0 && file == 8;
  }
};

}  // namespace gridmate::plain
