#include <algorithm>

#include "core/rules/move_list.hpp"
#include "host/cpu/random_positions.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/reference/convert.hpp"
#include "tests/support/catch.hpp"

namespace gridmate {
namespace {

bool same_effect(const Position& position, const reference::Mailbox& mailbox, Move move) {
  const Board& board = position.board;
  const reference::Ply ply = reference::to_ply(move, position.turn);
  return play(board, move) == reference::to_board(mailbox.after(ply)) &&
         count_moves(play_loosely(board, move)) == count_moves(play(board, move)) &&
         is_capture(board, move) == mailbox.is_capture(ply) &&
         is_castling(board, move) == mailbox.is_castling(ply) &&
         is_en_passant(board, move) == mailbox.is_en_passant(ply);
}

void check_against_reference(const Position& position) {
  CAPTURE(formats::to_fen(position));
  const reference::Mailbox mailbox = reference::to_mailbox(position);
  REQUIRE(reference::to_board(mailbox) == position.board);
  REQUIRE((checkers(position.board) != 0) == mailbox.in_check());
  REQUIRE(pass(position.board) == reference::to_board(mailbox.after_pass()));

  std::vector<Move> expected;
  for (const auto ply : mailbox.legal_plies()) {
    expected.push_back(reference::to_move(ply, position.turn));
  }
  const MoveList moves(position.board);
  REQUIRE(count_moves(position.board) == moves.size());
  REQUIRE(std::is_permutation(moves.begin(), moves.end(), expected.begin(), expected.end()));
  REQUIRE(std::all_of(moves.begin(), moves.end(),
                      [&](Move move) { return same_effect(position, mailbox, move); }));
}

TEST_CASE("moves and their effects agree with the reference on random positions", "[core]") {
  for (const Position& position : random_positions(1, 8000)) {
    check_against_reference(position);
  }
}

TEST_CASE("moves and their effects agree with the reference along random games", "[core]") {
  for (const RandomGame& game : random_games(2, 80, 100)) {
    Position position = game.start;
    for (const Move move : game.moves) {
      position = play(position, move);
      check_against_reference(position);
    }
  }
}

TEST_CASE("random positions are valid and rich in the hard cases", "[core]") {
  int checks = 0;
  int double_checks = 0;
  int pins = 0;
  int en_passant = 0;
  int promotions = 0;
  int chess960_castling = 0;
  for (const Position& position : random_positions(3, 2000)) {
    const Board& board = position.board;
    const formats::ParsedFen parsed = formats::parse_fen(formats::to_fen(position));
    CAPTURE(formats::to_fen(position), as_cell(parsed.errors), as_cell(parsed.warnings));
    REQUIRE(parsed.position == position);

    const MoveList moves(board);
    checks += checkers(board) != 0;
    double_checks += several(checkers(board));
    pins += find_constraints(board, board.king<Side::kMover>()).pins() != 0;
    en_passant += board.en_passant() != 0;
    promotions += std::any_of(moves.begin(), moves.end(),
                              [](Move move) { return move.promotion() != Piece::kNone; });
    chess960_castling += std::any_of(moves.begin(), moves.end(), [&](Move move) {
      return position.chess960 && is_castling(board, move);
    });
  }
  CHECK(checks > 200);
  CHECK(double_checks > 20);
  CHECK(pins > 400);
  CHECK(en_passant > 200);
  CHECK(promotions > 200);
  CHECK(chess960_castling > 100);
}

}  // namespace
}  // namespace gridmate
