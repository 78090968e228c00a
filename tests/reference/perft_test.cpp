#include "host/reference/backend.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/positions.hpp"

namespace gridmate {
namespace {

constexpr std::string_view kRookEnding = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1";

Count count(std::string_view fen, const PerftOptions& options) {
  const Board root = test::position_of(fen).board;
  return reference::make_backend()->perft_engine()->count({&root, 1}, options).front();
}

TEST_CASE("the reference counts the published perft values", "[reference]") {
  struct Case {
    std::string_view fen;
    int depth;
    std::uint64_t nodes;
  };
  for (const auto& [fen, depth, nodes] : {
           Case{"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1", 4, 197'281},
           Case{test::kKiwipete, 0, 1},
           Case{test::kKiwipete, 3, 97'862},
           Case{kRookEnding, 4, 43'238},
           Case{"r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1", 3, 9'467},
           Case{"rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 3, 62'379},
           Case{"bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - 2 9", 3, 12'189},
           Case{"2nnrbkr/p1qppppp/8/1ppb4/6PP/3PP3/PPP2P2/BQNNRBKR w HEhe - 1 9", 3, 18'002},
       }) {
    CAPTURE(fen, depth);
    CHECK(static_cast<std::uint64_t>(count(fen, {.depth = depth, .merge = false})) == nodes);
  }
}

TEST_CASE("the reference gives the published statistics, however little memory it has",
          "[reference]") {
  const Board root = test::position_of(kRookEnding).board;
  const auto engine = reference::make_backend(GENERATE(10'000, 100'000'000))->perft_engine();
  const Statistics<Count> found = engine->statistics({&root, 1}, {.depth = 5}).front();
  std::vector<std::uint64_t> narrowed(found.begin(), found.end());
  CHECK(narrowed == std::vector<std::uint64_t>{674'624, 52'051, 1'165, 0, 0, 52'950, 1'292, 3, 0});
}

TEST_CASE("the reference counts distinct positions, or says that they do not fit", "[reference]") {
  const Board& root = kStartPosition.board;
  CHECK(reference::make_backend()->perft_engine()->count_unique(root, {.depth = 4}) == 72'078);
  CHECK_THROWS_WITH(
      reference::make_backend(10'000)->perft_engine()->count_unique(root, {.depth = 3}),
      test::has_text("do not fit"));
}

TEST_CASE("the reference reports a count past 2^128 as an overflow", "[reference]") {
  CHECK((count("4k3/8/8/8/8/8/8/4K3 w - - 0 1", {.depth = 47}) == kOverflow));
}

}  // namespace
}  // namespace gridmate
