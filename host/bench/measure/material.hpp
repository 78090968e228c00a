#pragma once

#include <vector>

#include "core/count.hpp"
#include "core/labels.hpp"

namespace gridmate::jobs::bench {

inline constexpr int kBatchDepth = 3;

/// Seeded questions, with the reference's answers. A batch repeats them as often as it needs.
struct Material {
  std::vector<Board> roots;
  std::vector<Count> counts;  ///< at kBatchDepth
  std::vector<Position> positions;
  std::vector<Labels> labels;
  Games games;
  std::vector<Replay> replays;
};

/// Made on first use.
const Material& material();

}  // namespace gridmate::jobs::bench
