#pragma once

// The exact search for forced mates. Draws by repetition or by the clock play no part in it.

#include "core/mates/findings.hpp"
#include "core/mates/move_order.hpp"
#include "core/rules/move_window.hpp"

namespace gridmate {

GM_INLINE bool is_checkmate(const Board& board) {
  return checkers(board) && count_moves(board) == 0;
}

namespace detail {

/// One ply of the line that is being searched.
struct MateFrame {
  Board board;
  MoveWindow moves;
  int tried = 0;
  Move killer = kNullMove;  ///< the last move that succeeded at this ply, on any board

  GM_INLINE void fill(int first, bool checks_only) {
    moves.reset(first);
    if (checks_only) {
      for_each_move_of(kCheckingMoves, board, moves);
    } else {
      for_each_move(board, moves);
    }
    tried = 0;
    for (Move& move : moves) {
      if (move != killer) continue;
      move = moves[0];
      moves[0] = killer;
    }
  }
};

}  // namespace detail

/// Whether the mover is mated, whatever it does, by the opponent's next `moves` moves at the
/// latest.
///
/// Either side succeeds on a board if it has a move to one on which the other fails. The stack is
/// explicit, so that all of the search is inlined in a caller built for newer CPU instructions.
GM_INLINE bool is_doomed(const Board& board, int moves) {
  if (moves == 0) return is_checkmate(board);
  std::array<detail::MateFrame, 2 * (kMaxMateMoves - 1)> line;
  const int last_ply = 2 * moves - 1;
  line[0].board = board;
  for (int ply = 0, first = 0;;) {
    detail::MateFrame& frame = line[ply];
    if (first >= 0) frame.fill(first, ply == last_ply);
    first = -1;

    bool succeeds = false;
    if (frame.tried < frame.moves.size()) {
      const Board next = play_loosely(frame.board, frame.moves[frame.tried++]);
      if (ply < last_ply) {
        line[++ply].board = next;
        first = 0;
        continue;
      }
      if (!is_checkmate(next)) continue;
      succeeds = true;
    } else if (!frame.moves.is_last()) {
      first = frame.moves.next_first();
      continue;
    } else if (ply % 2 == 0 && frame.moves.total() == 0) {
      succeeds = !checkers(frame.board);  // stalemate saves the defender
    }

    if (!succeeds && ply-- == 0) return true;  // otherwise the ply before has succeeded
    if (ply == 0) return false;
    detail::MateFrame& solved = line[ply--];
    if (solved.tried > 0) solved.killer = solved.moves[solved.tried - 1];
  }
}

}  // namespace gridmate
