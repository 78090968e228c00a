#pragma once

// Between the reference's types and the core's, which serve here as plain data.

#include "host/reference/mailbox.hpp"

namespace gridmate::reference {

/// A Board has no colours: `turn` says who its mover is.
Mailbox to_mailbox(const Board& board, Color turn = Color::kWhite);

inline Mailbox to_mailbox(const Position& position) {
  return to_mailbox(position.board, position.turn);
}

Board to_board(const Mailbox& mailbox);

// In these, `turn` is the player who makes the move.
Ply to_ply(Move move, Color turn);
Move to_move(Ply ply, Color turn);

}  // namespace gridmate::reference
