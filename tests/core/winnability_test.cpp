#include <algorithm>

#include "core/winnability/screen.hpp"
#include "host/cpu/helpmate/search.hpp"
#include "host/cpu/random_positions.hpp"
#include "host/reference/backend.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/positions.hpp"

namespace gridmate::winnability {
namespace {

/// White's verdict and Black's, as + for a mate, - for none and ? for unknown. Checks each on the
/// reference.
std::string verdicts(const Position& position, std::uint32_t budget) {
  CAPTURE(formats::to_fen(position));
  const Winnability found = decide(position, budget);
  std::string signs;
  for (const Color winner : {Color::kWhite, Color::kBlack}) {
    const auto& [verdict, line] = found.of(winner);
    signs += verdict == Verdict::kUnknown ? '?' : verdict == Verdict::kCanMate ? '+' : '-';
    if (signs.back() == '+') REQUIRE(reference::is_helpmate(position, line, winner));
    if (signs.back() == '-') REQUIRE(!reference::finds_helpmate(position, winner, 200));
  }
  return signs;
}

TEST_CASE("each kind of proof decides its positions", "[winnability]") {
  struct Case {
    std::string_view what;
    std::string_view fen;
    std::string_view quick;
    std::string_view full;
  };
  for (const auto& [what, fen, quick, full] : {
           Case{"the start", "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -", "??", "++"},
           Case{"a mate", "R5k1/5ppp/8/8/8/8/8/4K3 b - -", "+-", "+-"},
           Case{"a stalemate", "7k/5Q2/8/8/8/8/8/4K3 b - -", "--", "--"},
           Case{"knight and queen", "q3k3/8/8/8/8/8/8/1N2K3 w - -", "-?", "-+"},
           Case{"knight and rook", "r3k3/8/8/8/8/8/8/1N2K3 w - -", "??", "++"},
           Case{"bishop and rook", "r3k3/8/8/8/8/8/8/2B1K3 w - -", "-?", "-+"},
           Case{"opposite bishops", "2b1k3/8/8/8/8/8/8/2B1K3 w - -", "??", "++"},
           Case{"a forced capture", "8/8/8/4k3/7P/8/1q6/K7 w - -", "?-", "+-"},
           Case{"a wall", "8/4k3/8/p2p2p1/P2P2P1/8/4K3/8 w - -", "--", "--"},
           Case{"a wall with a gap", "8/4k3/8/p2p4/P2P4/8/4K3/8 w - -", "??", "++"},
           Case{"a wall with bishops", "2b1k3/8/8/1p1p1p1p/1P1P1P1P/8/8/2B1K3 w - -", "--", "--"},
           Case{"a closed wall", "4k3/8/1p1p1p1p/pPpPpPpP/P1P1P1P1/8/8/4K3 w - -", "--", "--"},
           Case{"en passant", "4k3/8/1p1p1p1p/pPpPpPpP/P1P1P1P1/8/8/4K3 w - a6", "??", "++"},
       }) {
    CAPTURE(what);
    CHECK(verdicts(test::position_of(fen), 0) == quick);
    CHECK(verdicts(test::position_of(fen), 250'000) == full);
  }
}

TEST_CASE("a search that runs out of budget proves nothing", "[winnability]") {
  CHECK(verdicts(kStartPosition, 10) == "??");
}

TEST_CASE("the reference confirms the verdicts on random positions", "[winnability]") {
  std::string all;
  for (const Position& position : random_positions(7, 300)) all += verdicts(position, 3000);
  CHECK(std::ranges::count(all, '+') > 400);
  CHECK(std::ranges::count(all, '-') > 20);
}

TEST_CASE("the reference rejects a false helpmate and refutes a false proof", "[winnability]") {
  const Position position = test::position_of("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1");
  const auto mates = [&](Move move, Color winner) {
    return reference::is_helpmate(position, {&move, 1}, winner);
  };
  CHECK(mates(Move(0, 56), Color::kWhite));
  CHECK(!mates(Move(0, 56), Color::kBlack));
  CHECK(!mates(Move(0, 48), Color::kWhite));
  CHECK(!mates(Move(0, 57), Color::kWhite));  // would mate, if a rook could get there
  CHECK(reference::finds_helpmate(position, Color::kWhite, 50));
}

}  // namespace
}  // namespace gridmate::winnability
