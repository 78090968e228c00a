#include "core/perft/slice_filter.hpp"

#include <algorithm>
#include <random>

#include "host/cpu/random_positions.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/positions.hpp"
#include "tests/support/sizes.hpp"

namespace gridmate::test {
namespace {

struct Game {
  std::vector<Board> boards;
  std::vector<Move> moves;
};

/// Captures, castling and en passant are what a slice filter could get wrong, so they get a second
/// chance.
Game random_game(const Board& root, int plies, std::mt19937_64& random) {
  Game game{{root}};
  for (; plies > 0; --plies) {
    const Board board = game.boards.back();
    const MoveList moves(board);
    if (moves.size() == 0) break;
    const auto any = [&] { return moves[static_cast<int>(random() % moves.size())]; };
    const Move first = any();
    game.moves.push_back(is_capture(board, first) || is_castling(board, first) ? first : any());
    game.boards.push_back(play(board, game.moves.back()));
  }
  return game;
}

bool keeps(const SliceFilter& slice_filter, const Board& board, Move move) {
  const std::optional<SliceFilter> of_group = slice_filter.for_group_of(board);
  return std::ranges::count(slice_filter.moves(board), move) == 1 && of_group &&
         std::ranges::count(of_group->moves(board), move) == 1;
}

TEST_CASE("a slice filter keeps every move of a path that ends in its slice", "[perft]") {
  std::mt19937_64 random(1);
  for (const Position& position : random_positions(1, draws(100'000))) {
    const Game game = random_game(position.board, 1 + static_cast<int>(random() % 7), random);
    const Side keyed = random() % 2 ? Side::kMover : Side::kWaiter;
    const Board& end = game.boards.back();
    const SliceKey key = fine_slice_key(keyed == Side::kWaiter ? end : pass(end));
    const auto margin = [&] { return random() >> 1 >> (random() % 64); };
    const SliceKey below = std::min(key, margin());
    const Slice slice{key - below, key + std::min(~key, margin())};
    for (std::size_t ply = 0; ply < game.moves.size(); ++ply) {
      const int plies_after = static_cast<int>(game.moves.size() - ply - 1);
      if (!keeps(SliceFilter(slice, plies_after, keyed), game.boards[ply], game.moves[ply]))
        FAIL("lost ply " << ply << " from " << formats::to_fen(position));
    }
  }
}

TEST_CASE("at its own ply, a move passes the filter of one cell alone", "[perft]") {
  for (const Position& position : random_positions(2, draws(3'000))) {
    const Board& board = position.board;
    const Cells cells({}, {&board, 1}, 1, 12);
    for (std::size_t cell = 0; cell < cells.size(); ++cell) {
      const Slice slice = cells.slice(cell, cell + 1);
      for (const Move move : MoveList(board)) {
        if (keeps(SliceFilter(slice, 0), board, move) !=
            slice.contains(slice_key(play(board, move))))
          FAIL("wrong in " << formats::to_fen(position));
      }
    }
  }
}

TEST_CASE("a narrow slice is filtered well before its ply", "[perft]") {
  const Board start = kStartPosition.board;
  const Slice untouched{slice_key(start), slice_key(start) | kRank1};
  CHECK(SliceFilter(untouched, 0).moves(start).size() == 0);
  const Board after = play(start, Move(12, 28));
  const Slice of_e4{slice_key(after), slice_key(after) | kRank1};
  CHECK(SliceFilter(of_e4, 0).moves(start).size() == 1);
  CHECK(SliceFilter(untouched, 1).moves(after).size() == 0);
}

}  // namespace
}  // namespace gridmate::test
