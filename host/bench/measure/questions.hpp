#pragma once

#include <string>
#include <vector>

#include "core/perft/count.hpp"
#include "core/rules/labels.hpp"
#include "host/cpu/random_positions.hpp"

namespace gridmate::jobs::bench {

inline constexpr int kBatchDepth = 3;

/// Seeded questions, with the reference's answers. A batch repeats them as often as it needs.
struct Questions {
  std::vector<Position> root_positions;
  std::vector<Board> roots;
  std::vector<Count> counts;  ///< at kBatchDepth
  std::vector<Position> positions;
  std::vector<Labels> labels;
  std::vector<RandomGame> played;
  Games games;
  std::vector<Replay> replays;
  std::vector<std::string> texts;  ///< a game each, as PGN
  std::vector<std::string> rows;
};

std::string pgn_of(const RandomGame& game);

/// Made on first use.
const Questions& questions();

}  // namespace gridmate::jobs::bench
