#include <algorithm>
#include <atomic>

#include "core/rules/outcome.hpp"
#include "core/winnability/screen.hpp"
#include "host/cpu/random_positions.hpp"
#include "host/cpu/screen.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/reference/backend.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/positions.hpp"

namespace gridmate {
namespace {

template <class Answer>
void require_equal(const std::vector<Answer>& found, const std::vector<Answer>& expected,
                   const std::vector<Position>& positions) {
  REQUIRE(found.size() == positions.size());
  REQUIRE(expected.size() == positions.size());
  const auto differing = std::ranges::mismatch(found, expected).in1;
  if (differing != found.end()) FAIL(formats::to_fen(positions[differing - found.begin()]));
}

TEST_CASE("screening agrees with the reference", "[winnability]") {
  std::vector<Position> positions = random_positions(11, 3001);
  for (const RandomGame& game : random_games(12, 200)) {
    Position position = game.start;
    for (const Move move : game.moves) position = play(position, move);
    positions.push_back(position);
  }
  std::vector<Screening> found;
  std::vector<Screening> expected;
  for (const Position& position : positions) {
    found.push_back(winnability::screen(position.board));
    expected.push_back(reference::screen(position));
  }
  require_equal(found, expected, positions);

  std::vector<Screening> at_a_glance = found;
  std::size_t settled = 0;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const auto glance = cpu::screen_at_a_glance(positions[i].board, label(positions[i], 1).outcome);
    at_a_glance[i] = glance.value_or(found[i]);
    settled += glance.has_value();
  }
  require_equal(at_a_glance, expected, positions);
  CHECK(settled > positions.size() / 4);

  for (const MatingChance chance : {MatingChance::kHopeless, MatingChance::kHasMated,
                                    MatingChance::kDoubtful, MatingChance::kOpen}) {
    CHECK(std::ranges::count(found, chance, &Screening::waiter) > 20);
  }
}

BACKEND_TEST_CASE("forced mates agree with the reference", "[mates]") {
  const auto backend = open_backend(options);
  const auto engine = backend->search_engine();
  CHECK(engine->find_mates({}, 1).empty());
  for (const auto& [moves, count] : {std::pair{2, 501}, std::pair{3, 24}}) {
    const std::vector<Position> positions = random_positions(13, count);
    const std::vector<ForcedMate> found = engine->find_mates(positions, moves);
    require_equal(found, reference::make_search_engine()->find_mates(positions, moves), positions);
    CHECK(std::ranges::count(found, moves, &ForcedMate::moves) > 0);
  }
}

BACKEND_TEST_CASE("forced mates are the same in the least memory", "[mates]") {
  // More positions than a ply then holds, and a run of boards with far more moves than is usual.
  std::vector<Position> positions = random_positions(14, 800);
  positions.insert(positions.begin() + 100, 12,
                   test::position_of("1Q1Q1Q2/Q7/7Q/Q7/7Q/ppp5/nrp4K/kbr5 w - - 0 1"));
  options.memory = 1 << 16;
  const auto backend = open_backend(options);
  const auto engine = backend->search_engine();
  const auto checker = reference::make_search_engine();
  require_equal(engine->find_mates(positions, 2), checker->find_mates(positions, 2), positions);
  positions.resize(16);
  require_equal(engine->find_mates(positions, 3), checker->find_mates(positions, 3), positions);
}

BACKEND_TEST_CASE("long forced mates agree with the reference", "[mates]") {
  // With so few men the reference is quick, and stalemates and promotions abound.
  std::vector<Position> positions;
  for (const std::string_view fen : {
           "k7/2K5/8/1P6/8/8/8/8 w - - 0 1",
           "8/k1P5/8/2K5/8/8/8/8 w - - 0 1",
           "8/8/8/8/8/p2K4/k2N4/8 w - - 0 1",
           "8/8/8/8/8/p7/k1K5/4N3 w - - 0 1",
           "1k6/8/3K4/8/8/8/8/7R w - - 0 1",
           "k7/8/8/8/2K5/8/8/7R w - - 0 1",
           "k7/8/4K3/8/8/8/8/7R w - - 0 1",
       }) {
    positions.push_back(test::position_of(fen));
  }
  const auto found = open_backend(options)->search_engine()->find_mates(positions, 5);
  require_equal(found, reference::make_search_engine()->find_mates(positions, 5), positions);
  for (const int moves : {0, 4, 5}) CHECK(std::ranges::count(found, moves, &ForcedMate::moves) > 0);
}

BACKEND_TEST_CASE("a pulse that throws stops a search, and the engine goes on working", "[mates]") {
  struct Impatience {};
  const std::vector<Position> positions = random_positions(15, 12);
  const auto backend = open_backend(options);
  const auto engine = backend->search_engine();
  const auto expected = reference::make_search_engine()->find_mates(positions, 2);
  for (int last = 1; last <= 2; ++last) {
    std::atomic<int> pulses = 0;
    const SearchProgress pulse = [&](std::size_t /*finished*/) {
      if (++pulses >= last) throw Impatience{};
    };
    CHECK_THROWS_AS(engine->find_mates(positions, 3, pulse), Impatience);
  }
  std::atomic<std::size_t> finished = 0;
  require_equal(engine->find_mates(positions, 2, [&](std::size_t more) { finished += more; }),
                expected, positions);
  CHECK(finished == positions.size());
}

BACKEND_TEST_CASE("the shortest mate is found, and none beyond the limit", "[mates]") {
  struct Case {
    std::string_view fen;
    int moves;
    std::string_view first;
  };
  const auto backend = open_backend(options);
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
