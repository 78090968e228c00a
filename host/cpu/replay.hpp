#pragma once

#include <vector>

#include "core/labels.hpp"

namespace gridmate::cpu {

/// On this thread. Also fills the positions and moves of `plies`, unless it is null.
std::vector<Replay> replay_games(const Games& games, Plies* plies);

}  // namespace gridmate::cpu
