#pragma once

#include "core/move.hpp"

namespace gridmate::winnability {

/// Whether an Outlook can be had, and speaks of every mate that may yet be given.
inline bool suits_static_proof(const Board& board) {
  return !board.castling_rooks() && !board.en_passant() && !checkers(board);
}

/// Other moves are the ones that make a failed static proof worth another try.
inline bool is_reversible(const Board& board, Move move) {
  return !is_capture(board, move) && !contains(board.pawns(), move.from());
}

/// A superset of the squares of `board` on which `winner` can ever mate the other king. So an empty
/// set proves that it cannot win. The board must suit a static proof.
Bitboard mating_squares(const Board& board, Side winner);

}  // namespace gridmate::winnability
