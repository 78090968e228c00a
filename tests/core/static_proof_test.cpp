// The static proof is tested by play: whatever happens in a game must have been allowed by it.

#include <random>

#include "core/mates/mate.hpp"
#include "core/rules/move_list.hpp"
#include "core/winnability/mating_net.hpp"
#include "core/winnability/reach.hpp"
#include "core/winnability/screen.hpp"
#include "host/cpu/random_positions.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/positions.hpp"
#include "tests/support/sizes.hpp"

namespace gridmate::winnability {
namespace {

/// Empties a square, puts some man there, or moves a king there.
Board mutate(Board board, std::mt19937& random) {
  constexpr std::array kPieces{Piece::kPawn,   Piece::kPawn,   Piece::kPawn,
                               Piece::kBishop, Piece::kBishop, Piece::kRook,
                               Piece::kQueen,  Piece::kKnight, Piece::kKing};
  const Square square = random() % 64;
  const bool movers = random() % 2 == 0;
  const Piece piece = kPieces[random() % kPieces.size()];
  if (contains(board.kings(), square)) return board;
  board.clear(bit(square));
  if (random() % 2 == 0 || (piece == Piece::kPawn && contains(kRank1 | kRank8, square))) {
    return board;
  }
  if (piece == Piece::kKing) board.clear(board.kings() & (movers ? board.mover : ~board.mover));
  board.put(piece, square);
  if (movers) board.mover |= bit(square);
  return board;
}

/// Random boards rarely have both walls and a mate in one, so these drift away from some that do.
std::vector<Board> walled_boards_with_a_mate() {
  std::mt19937 random(5);
  std::vector<Board> boards;
  for (const char* fen :
       {"kbB5/p1p5/P1P5/8/8/8/8/4K3 w - -", "kb6/b2B4/8/p1p1p1p1/P1P1P1P1/8/8/K7 w - -",
        "k1K5/b2B4/8/p1p1p1p1/P1P1P1P1/8/8/8 w - -"}) {
    Board board = test::position_of(fen).board;
    for (std::size_t step = 0; step < test::draws(60'000); ++step) {
      const Board next = mutate(mutate(board, random), random);
      if (next == board || checkers<Side::kWaiter>(next) || !suits_static_proof(next) ||
          !any_move(next, [&](Move move) { return is_checkmate(play(next, move)); })) {
        continue;
      }
      FutureBounds bounds;
      bounds.look_from(next);
      if (bounds.walls()) board = boards.emplace_back(next);
    }
  }
  return boards;
}

/// `later` has the same mover as the board of the bounds.
bool lies_within(const Board& later, const FutureBounds& bounds) {
  const auto fits = [&](const Army& army, Bitboard men) {
    return !(men & later.kings() & ~army.king.squares) && !(men & ~later.kings() & ~army.squares);
  };
  return !(bounds.walls() & ~later.occupied()) &&
         fits(bounds.army(Side::kMover), later.pieces<Side::kMover>()) &&
         fits(bounds.army(Side::kWaiter), later.pieces<Side::kWaiter>());
}

bool random_play_stays_within_bounds(Board board, std::mt19937& random) {
  FutureBounds bounds;
  bounds.look_from(board);
  for (int ply = 0; ply < 40 && count_moves(board) > 0; ++ply) {
    const MoveList moves(board);
    board = play(board, moves[random() % moves.size()]);
    if (!lies_within(ply % 2 == 0 ? pass(board) : board, bounds)) return false;
  }
  return true;
}

TEST_CASE("the static proof allows every move and every mate that occurs", "[winnability]") {
  std::mt19937 random(6);
  const std::vector<Board> boards = walled_boards_with_a_mate();
  CHECK(boards.size() > test::draws(5000));
  for (const Board& board : boards) {
    CAPTURE(formats::to_fen({board}));
    FutureBounds room;
    REQUIRE(contains(mating_squares(board, Side::kMover, room), board.king<Side::kWaiter>()));
    REQUIRE(random_play_stays_within_bounds(board, random));
  }
}

TEST_CASE("the static proof fails wherever a road is said to be open", "[winnability]") {
  std::vector<Board> boards = walled_boards_with_a_mate();
  for (const Position& position : random_positions(7, 5000)) boards.push_back(position.board);
  std::size_t open = 0;
  FutureBounds room;
  for (const Board& board : boards) {
    for (const Side winner : {Side::kMover, Side::kWaiter}) {
      if (!suits_static_proof(board) || !has_open_road(board, winner)) continue;
      ++open;
      CAPTURE(formats::to_fen({board}));
      REQUIRE(mating_squares(board, winner, room) != 0);
    }
  }
  CHECK(open > test::draws(2000));
}

TEST_CASE("no move mates with material that is said to be lacking", "[winnability]") {
  int checks = 0;
  for (const Position& position : random_positions(6, 20'000)) {
    Board board = position.board;
    board.clear(board.pawns() | board.en_passant() |
                (board.sliders<Slide::kStraight>() & board.mover));
    if (!lacks_mating_material<Side::kMover>(board) || checkers<Side::kWaiter>(board)) continue;
    for (const Move move : MoveList(board)) {
      if (!checkers(play(board, move))) continue;
      ++checks;
      REQUIRE(count_moves(play(board, move)) > 0);
    }
  }
  CHECK(checks > 500);
}

}  // namespace
}  // namespace gridmate::winnability
