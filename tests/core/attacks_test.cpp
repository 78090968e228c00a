#include "core/board/attacks.hpp"

#include <vector>

#include "tests/support/catch.hpp"

namespace gridmate {
namespace {

struct Step {
  int files;
  int ranks;
};
using Steps = std::vector<Step>;

Steps diagonals() { return {{1, 1}, {1, -1}, {-1, 1}, {-1, -1}}; }
Steps straights() { return {{1, 0}, {-1, 0}, {0, 1}, {0, -1}}; }
Steps king_steps() {
  return {{1, 1}, {1, -1}, {-1, 1}, {-1, -1}, {1, 0}, {-1, 0}, {0, 1}, {0, -1}};
}
Steps leaps() { return {{1, 2}, {2, 1}, {2, -1}, {1, -2}, {-1, -2}, {-2, -1}, {-2, 1}, {-1, 2}}; }

Bitboard walk(Square from, const Steps& steps, Bitboard occupied) {
  Bitboard reached = 0;
  for (const auto [files, ranks] : steps) {
    int file = from % 8 + files;
    int rank = from / 8 + ranks;
    for (; file >= 0 && file < 8 && rank >= 0 && rank < 8; file += files, rank += ranks) {
      reached |= bit(8 * rank + file);
      if (contains(occupied, 8 * rank + file)) break;
    }
  }
  return reached;
}

template <Slide S>
void check_slider(const Steps& steps) {
  for (const Square from : Squares(kAllSquares)) {
    CAPTURE(from);
    const Bitboard rays = walk(from, steps, 0);
    CHECK(slider_rays<S>(from) == rays);

    int mistakes = 0;
    Bitboard blockers = 0;
    do {
      const Bitboard expected = walk(from, steps, blockers);
      mistakes += slider_attacks<S>(from, blockers) != expected;
      mistakes += slider_attacks<S>(from, blockers | ~rays) != expected;
      blockers = (blockers - rays) & rays;  // the next subset
    } while (blockers);
    CHECK(mistakes == 0);

    const Bitboard neighbours = walk(from, king_steps(), kAllSquares);
    Bitboard sources = 0;
    for (const Square neighbour : Squares(neighbours)) sources |= walk(neighbour, steps, 0);
    CHECK((sources & ~rays_to_neighbours<S>(from)) == 0);
  }
}

// The tests below would check nothing if it were empty.
TEST_CASE("a loop over all squares visits each in turn", "[core]") {
  int visited = 0;
  for (const Square square : Squares(kAllSquares)) CHECK(square == visited++);
  CHECK(visited == 64);
}

TEST_CASE("slider attacks equal a ray walk for every set of blockers", "[core]") {
  check_slider<Slide::kDiagonal>(diagonals());
  check_slider<Slide::kStraight>(straights());
}

TEST_CASE("kings, knights and pawns attack their steps and never wrap", "[core]") {
  for (const Square from : Squares(kAllSquares)) {
    CAPTURE(from);
    CHECK(king_attacks(from) == walk(from, king_steps(), kAllSquares));
    CHECK(attacks_of_kings(bit(from)) == walk(from, king_steps(), kAllSquares));
    CHECK(knight_attacks(from) == walk(from, leaps(), kAllSquares));
    CHECK(attacks_of_knights(bit(from)) == walk(from, leaps(), kAllSquares));
    CHECK(attacks_of_pawns<1>(bit(from)) == walk(from, {{-1, 1}, {1, 1}}, kAllSquares));
    CHECK(attacks_of_pawns<-1>(bit(from)) == walk(from, {{-1, -1}, {1, -1}}, kAllSquares));
  }
}

TEST_CASE("between and beyond split the ray through two squares", "[core]") {
  for (const Square a : Squares(kAllSquares)) {
    for (const Square b : Squares(kAllSquares)) {
      Bitboard near = 0;
      Bitboard far = 0;
      for (const Step step : king_steps()) {
        if (!contains(walk(a, {step}, 0), b)) continue;
        near = walk(a, {step}, bit(b)) & ~bit(b);
        far = walk(b, {step}, 0);
      }
      CAPTURE(a, b);
      REQUIRE(between(a, b) == near);
      REQUIRE(beyond(a, b) == far);
    }
  }
}

}  // namespace
}  // namespace gridmate
