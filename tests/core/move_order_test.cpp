#include "core/mates/move_order.hpp"

#include <algorithm>
#include <vector>

#include "core/rules/move_list.hpp"
#include "host/cpu/random_positions.hpp"
#include "host/formats/notation/moves.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/positions.hpp"

namespace gridmate {
namespace {

std::vector<Move> moves_of(unsigned kinds, const Board& board) {
  std::vector<Move> moves;
  for_each_move_of(kinds, board, [&](Move move) { moves.push_back(move); });
  return moves;
}

TEST_CASE("each legal move is of one kind, and no check is missed", "[mates]") {
  for (const Position& position : random_positions(21, 3000)) {
    CAPTURE(formats::to_fen(position));
    const Board& board = position.board;
    std::vector<Move> moves = moves_of(kCheckingMoves, board);
    for (const MoveKind kind : {kSharpMoves, kQuietMoves}) {
      for (const Move move : moves_of(kind, board)) {
        if (checkers(play(board, move))) FAIL(formats::to_uci(position, move) << " gives check");
        moves.push_back(move);
      }
    }
    REQUIRE(std::ranges::is_permutation(moves, MoveList(board)));
  }
}

TEST_CASE("the likeliest defence is legal, whatever the killer", "[mates]") {
  Move killer = kNullMove;
  int without_moves = 0;
  for (const Position& position : random_positions(22, 3000)) {
    CAPTURE(formats::to_fen(position));
    const MoveList legal(position.board);
    without_moves += legal.size() == 0;
    for (const Move hint : {killer, kNullMove}) {
      const Move defence = likeliest_defence(position.board, hint);
      REQUIRE((legal.size() == 0 ? defence == kNullMove : std::ranges::count(legal, defence) == 1));
    }
    for (const Move move : legal) {
      killer = move;
      if (is_castling(position.board, move) || is_en_passant(position.board, move)) continue;
      const Move defence = likeliest_defence(position.board, move);
      if (defence.from() != move.from() || defence.to() != move.to())
        FAIL("the killer " << formats::to_uci(position, move) << " is passed over");
    }
  }
  CHECK(without_moves > 0);
}

TEST_CASE("the likeliest defence is a check, a capture, a step of the king, or all there is",
          "[mates]") {
  for (const auto& [fen, defence] : {
           std::pair{"7k/8/8/8/8/p7/8/1N2K1R1 w - - 0 1", "g1h1"},
           std::pair{"7k/8/8/8/8/p7/8/1N2K3 w - - 0 1", "b1a3"},
           std::pair{"7k/8/8/8/8/8/8/1N2K3 w - - 0 1", "e1d1"},
           std::pair{"8/8/4p3/4Pp2/8/8/5k1p/7K w - f6 0 1", "h1h2"},
           std::pair{"8/8/4p3/4Pp2/8/1q6/8/K1k5 w - f6 0 1", "e5f6"},
       }) {
    const Position position = test::position_of(fen);
    CHECK(formats::to_uci(position, likeliest_defence(position.board, kNullMove)) == defence);
  }
}

}  // namespace
}  // namespace gridmate
