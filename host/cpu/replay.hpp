#pragma once

#include <vector>

#include "core/labels.hpp"

namespace gridmate::cpu {

struct LaneRun;
using LanePlayer = unsigned (*)(LaneRun&);

/// One for each kind of vector that may be used here, the widest first. The last is null, for no
/// vectors: two lanes are slower than none.
const std::vector<LanePlayer>& lane_players();

/// On this thread. Also fills the positions and moves of `plies`, unless it is null.
std::vector<Replay> replay_games(const Games& games, Plies* plies,
                                 LanePlayer player = lane_players().front());

}  // namespace gridmate::cpu
