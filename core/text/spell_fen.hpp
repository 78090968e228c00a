#pragma once

#include "core/board/position.hpp"
#include "core/rules/notation.hpp"
#include "core/text/letters.hpp"
#include "core/text/pen.hpp"

namespace gridmate {
namespace detail {

/// `board` is seen from White. The loop takes no branch on the pieces or the gaps between them.
template <class Out>
GM_INLINE void spell_placement(Out& out, const Board& board) {
  int row = 0;
  int file = 0;
  const auto finish_row = [&] {
    out.put_if(file < 8, static_cast<char>('8' - file));
    out.put(++row < 8 ? '/' : ' ');
    file = 0;
  };
  for (const Square cell : Squares(mirror(board.occupied()))) {
    while (row < rank_of(cell)) finish_row();
    const Square square = mirror_square(cell);
    out.put_if(file < file_of(square), static_cast<char>('0' + file_of(square) - file));
    const int lower_case = contains(board.mover, square) ? 0 : 'a' - 'A';
    out.put(static_cast<char>(letter_of(board.piece_on(square)) + lower_case));
    file = file_of(square) + 1;
  }
  while (row < 8) finish_row();
}

}  // namespace detail

template <class Out>
GM_INLINE void spell_castling(Out& out, const Position& position) {
  const Bitboard rooks = position.oriented_set(position.board.castling_rooks());
  const bool chess960 = position.chess960;
  if (!rooks) return out.put('-');
  const auto spell_side = [&](Bitboard own, char a) {
    const auto spell = [&](Bitboard rook) {
      const int file = file_of(first_square(rook));
      out.put(static_cast<char>(a + (chess960 ? file : file == 7 ? 'k' - 'a' : 'q' - 'a')));
    };
    if (several(own)) spell(without_first(own));
    if (own) spell(own);
  };
  spell_side(rooks & kRank1, 'A');
  spell_side(rooks & kRank8, 'a');
}

template <class Out>
GM_INLINE void spell_en_passant(Out& out, const Position& position) {
  const Bitboard target = position.board.en_passant();
  if (!target) return out.put('-');
  spell_square(out, position.oriented(first_square(target)));
}

/// As in "KRPvKR".
template <class Out>
GM_INLINE void spell_material(Out& out, const Position& position) {
  const Board& board = position.board;
  const Bitboard white = position.turn == Color::kWhite ? board.mover : ~board.mover;
  Bitboard own = white;
  for (const char letter : "KQRBNPvKQRBNP"sv) {
    if (letter == 'v') own = ~white;
    const int count =
        letter == 'v' ? 1 : popcount(detail::pieces_of_kind(board, piece_of(letter)) & own);
    for (int man = 0; man < count; ++man) out.put(letter);
  }
}

/// The room that spell_fen() needs.
inline constexpr std::size_t kMaxFenLength = 104;

/// All six fields, so that they read back as the same position.
template <class Out>
GM_INLINE void spell_fen(Out& out, const Position& position) {
  const bool white = position.turn == Color::kWhite;
  const Board board = white ? position.board : pass(position.board);
  detail::spell_placement(out, board);
  out.put(white ? 'w' : 'b');
  out.put(' ');
  spell_castling(out, position);
  out.put(' ');
  spell_en_passant(out, position);
  out.put(' ');
  spell_number(out, unsigned{position.halfmove_clock});
  out.put(' ');
  spell_number(out, position.fullmove_number);
}

}  // namespace gridmate
