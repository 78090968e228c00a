#pragma once

#include <cstdint>

#include "core/board/position.hpp"

namespace gridmate {

inline constexpr Square kNoSquare = 64;

/// What a FEN says, before anything is known to be possible. Squares are as a player names them.
struct Setup {
  Board board;                  ///< seen from White: `mover` holds White's pieces
  Bitboard castling_files = 0;  ///< rights named by their rook's square, as in HAha
  Bitboard castling_sides = 0;  ///< rights named by their side, as in KQkq: that side's corner
  Square en_passant = kNoSquare;
  std::uint32_t fullmove_number = 1;
  std::uint16_t halfmove_clock = 0;
  Color turn = Color::kWhite;
  bool chess960 = false;
};

/// Why a setup cannot be analysed.
enum class Flaw : std::uint8_t { kNone, kKingCount, kPawnOnBackRank, kWaiterInCheck };

/// What no game can lead to, but does not stand in the way of an exact analysis.
struct Oddities {
  bool stale_castling = false;    ///< a right was dropped
  bool stale_en_passant = false;  ///< no pawn can just have passed the square, which was dropped
  bool excess_material = false;
  bool impossible_check = false;

  GM_INLINE bool any() const {
    return stale_castling || stale_en_passant || excess_material || impossible_check;
  }
};

struct Validation {
  Position position;  ///< only if there is no flaw
  Flaw flaw = Flaw::kNone;
  Oddities oddities;
};

namespace detail {

inline constexpr Bitboard kKingFile = file_squares(4);

constexpr Bitboard only_first(Bitboard set) { return set & (0 - set); }

GM_INLINE Bitboard only_last(Bitboard set) {
  while (several(set)) set = without_first(set);
  return set;
}

GM_INLINE bool is_chess960(const Setup& setup) { return setup.chess960 || setup.castling_files; }

/// The rooks on `rank` whose rights stand, at most one on each side of the king.
GM_INLINE Bitboard castling_rooks(const Setup& setup, Bitboard own, Bitboard rank, bool& stale) {
  const Bitboard files = setup.castling_files & rank;
  const Bitboard sides = setup.castling_sides & rank;
  if (!(files | sides)) return 0;

  const Bitboard king = setup.board.kings() & own & rank;
  Bitboard rooks = king ? setup.board.rooks() & own & rank : 0;
  if (!is_chess960(setup)) rooks &= king & kKingFile ? kFileA | kFileH : 0;
  const Bitboard queenside = rooks & (king - 1);
  const Bitboard kingside = rooks & ~queenside;

  const Bitboard named = files | (sides & kFileA ? only_first(queenside) : 0) |
                         (sides & kFileH ? only_last(kingside) : 0);
  const Bitboard kept = only_first(named & queenside) | only_last(named & kingside);
  stale |= kept != named || (sides & kFileA && !queenside) || (sides & kFileH && !kingside);
  return kept;
}

/// Whether a waiter's pawn may just have passed over `target`.
GM_INLINE bool follows_double_step(const Board& board, Bitboard target) {
  return (target & rank_squares(5)) && !((target | shift<0, 1>(target)) & board.occupied()) &&
         (shift<0, -1>(target) & board.pawns() & ~board.mover);
}

/// Each piece beyond those that a side starts with has cost it a pawn.
GM_INLINE bool has_excess_material(const Board& board, Bitboard own) {
  const Bitboard bishops = board.bishops() & own;
  const Bitboard promoted =
      without_first(board.queens() & own) | without_first(without_first(board.rooks() & own)) |
      without_first(without_first(board.knights() & own)) | without_first(bishops & kDarkSquares) |
      without_first(bishops & ~kDarkSquares);
  Bitboard left = promoted | (board.pawns() & own);
  for (int pawn = 0; pawn < 8; ++pawn) left = without_first(left);
  return left;
}

/// One move checks with the piece that it moves, and with sliders that it uncovers.
GM_INLINE bool has_impossible_check(const Board& board) {
  const Bitboard checking = checkers(board);
  if (!checking) return false;
  const Square king = board.king<Side::kMover>();
  if (const Bitboard skipped = board.en_passant()) {
    const Bitboard pawn = shift<0, -1>(skipped);
    const Bitboard before = board.occupied() ^ pawn ^ shift<0, 1>(skipped);
    return attackers<Side::kWaiter>(board, king, before) & ~pawn;
  }
  if (!several(checking)) return false;
  return several(without_first(checking)) ||
         several(checking & (board.pawns() | board.knights())) ||
         (beyond(first_square(checking), king) & checking);
}

}  // namespace detail

GM_SHARED Validation validate(const Setup& setup) {
  Board board = setup.board;
  const Bitboard white = board.pieces<Side::kMover>();
  const Bitboard black = board.pieces<Side::kWaiter>();
  const Bitboard white_king = board.kings() & white;
  const Bitboard black_king = board.kings() & black;
  if (!white_king || !black_king || several(white_king) || several(black_king)) {
    return {.flaw = Flaw::kKingCount};
  }
  if (board.pawns() & (kRank1 | kRank8)) return {.flaw = Flaw::kPawnOnBackRank};

  Oddities oddities;
  oddities.excess_material =
      detail::has_excess_material(board, white) || detail::has_excess_material(board, black);

  if (setup.castling_files | setup.castling_sides) {
    board.special |= detail::castling_rooks(setup, white, kRank1, oddities.stale_castling) |
                     detail::castling_rooks(setup, black, kRank8, oddities.stale_castling);
  }

  Position position{setup.turn == Color::kWhite ? board : pass(board), setup.fullmove_number,
                    setup.halfmove_clock, setup.turn, detail::is_chess960(setup)};
  if (checkers<Side::kWaiter>(position.board)) return {.flaw = Flaw::kWaiterInCheck};

  if (setup.en_passant != kNoSquare) {
    const Bitboard target = bit(position.oriented(setup.en_passant));
    oddities.stale_en_passant = !detail::follows_double_step(position.board, target);
    if (!oddities.stale_en_passant) position.board.mover |= target;
  }
  oddities.impossible_check = detail::has_impossible_check(position.board);
  return {without_idle_en_passant(position), Flaw::kNone, oddities};
}

}  // namespace gridmate
