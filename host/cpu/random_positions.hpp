#pragma once

// Material for tests and benchmarks. A seed gives the same results on every platform.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/rules/labels.hpp"

namespace gridmate {

/// Valid positions, rich in what move generators get wrong: pins, checks, en passant, promotions,
/// Chess960 castling, open kings, and material or checks that no game can reach.
std::vector<Position> random_positions(std::uint64_t seed, std::size_t count);

struct RandomGame {
  Position start;
  std::vector<Move> moves;  ///< legal, each in the squares of the board that it is played on
};

/// Games from the initial position, Chess960 arrays and random_positions(). Their players like to
/// capture, to wait or to repeat, so every kind of ending occurs. Only a lack of moves stops a game
/// early: play goes on past the other draws.
std::vector<RandomGame> random_games(std::uint64_t seed, std::size_t count, int max_plies = 300);

/// The games as a LabelEngine takes them, each move written as briefly as SAN allows.
Games to_tokens(std::span<const RandomGame> played);

}  // namespace gridmate
