#pragma once

// Seeded games as text, for tests and benchmarks.

#include <span>
#include <string>

#include "host/cpu/random_positions.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/notation/moves.hpp"

namespace gridmate::test {

using formats::to_san;

/// In the style of the Lichess database: every move has its number and a clock.
inline std::string to_pgn(std::span<const RandomGame> games) {
  std::string text;
  for (const RandomGame& game : games) {
    Position position = game.start;
    text += "[Event \"Random game\"]\n[White \"a\"]\n[Black \"b\"]\n[Result \"*\"]\n";
    if (position != kStartPosition) text += "[FEN \"" + formats::to_fen(position) + "\"]\n";
    text += "\n";
    for (const Move move : game.moves) {
      text += std::to_string(position.fullmove_number);
      text += position.turn == Color::kWhite ? ". " : "... ";
      text += to_san(position, move) + " { [%clk 0:01:00] } ";
      position = play(position, move);
    }
    text += "*\n\n";
  }
  return text;
}

}  // namespace gridmate::test
