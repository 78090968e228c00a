#pragma once

// The exact search for forced mates. Draws by repetition or by the clock play no part in it.

#include "core/findings.hpp"
#include "core/move_window.hpp"

namespace gridmate {

GM_INLINE bool is_checkmate(const Board& board) {
  return checkers(board) && count_moves(board) == 0;
}

namespace detail {

/// A sink that passes on all moves, or with `checks_only` little more than those that give check.
class CheckFilter {
 public:
  GM_INLINE CheckFilter(const Board& board, bool checks_only, MoveWindow& window)
      : visitor_{window, window}, queens_(board.queens()) {
    if (!checks_only) return;
    const Square king = board.king<Side::kWaiter>();
    diagonal_ = bishop_attacks(king, board.occupied());
    straight_ = rook_attacks(king, board.occupied());
    knight_ = knight_attacks(king);
    pawn_ = attacks_of_pawns<-1>(bit(king)) | kRank8;
    unfiltered_ = uncovering<Slide::kDiagonal>(board, king, diagonal_) |
                  uncovering<Slide::kStraight>(board, king, straight_);
  }

  template <Gait G>
  GM_INLINE void piece_moves(Square from, Bitboard targets) {
    Bitboard checks = G == Gait::kDiagonal   ? diagonal_
                      : G == Gait::kStraight ? straight_
                      : G == Gait::kKnight   ? knight_
                                             : 0;
    if (contains(queens_, from)) checks = diagonal_ | straight_;
    visitor_.piece_moves<G>(from, contains(unfiltered_, from) ? targets : targets & checks);
  }

  template <int Step>
  GM_INLINE void pawn_moves(Bitboard targets) {
    visitor_.pawn_moves<Step>(targets & (pawn_ | unfiltered_ << Step));
  }

  GM_INLINE void castling(Move move) { visitor_.castling(move); }
  GM_INLINE void en_passant(Move move) { visitor_.en_passant(move); }

 private:
  /// The men in sight of the enemy king that have one of the mover's sliders behind them.
  template <Slide S>
  GM_INLINE static Bitboard uncovering(const Board& board, Square king, Bitboard sight) {
    Bitboard men = 0;
    for (const Square slider : Squares(slider_rays<S>(king) & board.sliders<S>() & board.mover)) {
      men |= between(king, slider) & sight;
    }
    return men;
  }

  MoveVisitor<MoveWindow> visitor_;
  Bitboard queens_;
  Bitboard unfiltered_ = kAllSquares;  ///< origins from which any move will do
  Bitboard diagonal_ = 0;              ///< this and the rest: where each kind of man gives check
  Bitboard straight_ = 0;
  Bitboard knight_ = 0;
  Bitboard pawn_ = 0;
};

/// One ply of the line that is being searched.
struct MateFrame {
  Board board;
  MoveWindow moves;
  int tried = 0;
  Move killer = kNullMove;  ///< the last move that succeeded at this ply, on any board

  GM_INLINE void fill(int first, bool checks_only) {
    moves.reset(first);
    CheckFilter filter(board, checks_only, moves);
    generate_moves(board, filter);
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
/// explicit, so that a warp's lanes share the loop's code at whatever ply each of them is.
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
