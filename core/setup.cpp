#include "core/setup.hpp"

namespace gridmate {
namespace {

constexpr Bitboard kKingFile = file_squares(4);

constexpr Bitboard only_first(Bitboard set) { return set & (0 - set); }
Bitboard only_last(Bitboard set) { return set ? bit(63 - __builtin_clzll(set)) : 0; }

bool is_chess960(const Setup& setup) { return setup.chess960 || setup.castling_files; }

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
bool follows_double_step(const Board& board, Bitboard target) {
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
bool has_impossible_check(const Board& board) {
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

}  // namespace

Validation validate(const Setup& setup) {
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
  oddities.excess_material = has_excess_material(board, white) || has_excess_material(board, black);

  if (setup.castling_files | setup.castling_sides) {
    board.special |= castling_rooks(setup, white, kRank1, oddities.stale_castling) |
                     castling_rooks(setup, black, kRank8, oddities.stale_castling);
  }

  Position position{setup.turn == Color::kWhite ? board : pass(board), setup.fullmove_number,
                    setup.halfmove_clock, setup.turn, is_chess960(setup)};
  if (checkers<Side::kWaiter>(position.board)) return {.flaw = Flaw::kWaiterInCheck};

  if (setup.en_passant != kNoSquare) {
    const Bitboard target = bit(position.oriented(setup.en_passant));
    oddities.stale_en_passant = !follows_double_step(position.board, target);
    if (!oddities.stale_en_passant) position.board.mover |= target;
  }
  oddities.impossible_check = has_impossible_check(position.board);
  position.board = without_idle_en_passant(position.board);
  return {position, Flaw::kNone, oddities};
}

}  // namespace gridmate
