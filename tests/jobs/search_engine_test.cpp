#include <algorithm>

#include "host/formats/notation/uci.hpp"
#include "host/jobs/random_positions.hpp"
#include "host/reference/search.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/positions.hpp"

namespace gridmate {
namespace {

template <class Answer>
void require_equal(const std::vector<Answer>& found, const std::vector<Answer>& expected,
                   const std::vector<Position>& positions) {
  REQUIRE(found.size() == expected.size());
  const auto differing = std::ranges::mismatch(found, expected).in1;
  if (differing != found.end()) FAIL(formats::to_fen(positions[differing - found.begin()]));
}

BACKEND_TEST_CASE("screening agrees with the reference", "[winnability]") {
  std::vector<Position> positions = jobs::random_positions(11, 3001);
  for (const jobs::RandomGame& game : jobs::random_games(12, 200)) {
    Position position = game.start;
    for (const Move move : game.moves) position = play(position, move);
    positions.push_back(position);
  }
  options.memory = std::size_t{8} << 20;  // several slices on a GPU
  const auto found = jobs::open_backend(options)->search_engine()->screen(positions);
  require_equal(found, reference::make_search_engine()->screen(positions), positions);
  for (const Prospect prospect :
       {Prospect::kHopeless, Prospect::kHasMated, Prospect::kDoubtful, Prospect::kOpen}) {
    CHECK(std::ranges::count(found, prospect, &Screening::waiter) > 20);
  }
}

BACKEND_TEST_CASE("forced mates agree with the reference", "[mates]") {
  const auto backend = jobs::open_backend(options);
  const auto engine = backend->search_engine();
  CHECK(engine->find_mates({}, 1).empty());
  for (const auto& [moves, count] : {std::pair{2, 501}, std::pair{3, 24}}) {
    const std::vector<Position> positions = jobs::random_positions(13, count);
    const std::vector<ForcedMate> found = engine->find_mates(positions, moves);
    require_equal(found, reference::make_search_engine()->find_mates(positions, moves), positions);
    CHECK(std::ranges::count(found, moves, &ForcedMate::moves) > 0);
  }
}

BACKEND_TEST_CASE("the shortest mate is found, and none beyond the limit", "[mates]") {
  struct Case {
    std::string_view fen;
    int moves;
    std::string_view first;
  };
  const auto backend = jobs::open_backend(options);
  const auto engine = backend->search_engine();
  for (const auto& [fen, moves, first] : {
           Case{"6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", 1, "a1a8"},
           Case{"kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1", 2, "a1a6"},  // Morphy's problem
           Case{"8/8/8/8/8/2k5/p1p5/K7 w - - 0 1", 0, "0000"},
           Case{"r6k/6pp/8/6N1/2Q5/8/8/6K1 w - - 0 1", 4, "g5f7"},  // the smothered mate
           Case{"r5k1/6pp/8/6N1/8/8/8/4KQ2 w - - 0 1", 0, "0000"},
       }) {
    CAPTURE(fen);
    const Position position = test::position_of(fen);
    const ForcedMate mate = engine->find_mates({&position, 1}, std::max(moves, 2)).front();
    CHECK(mate.moves == moves);
    CHECK(formats::to_uci(position, mate.move) == first);
    if (moves > 1) CHECK(engine->find_mates({&position, 1}, moves - 1).front().moves == 0);
  }
}

}  // namespace
}  // namespace gridmate
