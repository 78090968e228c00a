// Single positions, for a front end that holds a conversation.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/backend.hpp"

namespace gridmate::api {

/// Without a FEN, from the initial position. `moves` are in UCI notation. Throws BadArgument.
Position position_after(const std::optional<std::string>& fen, bool chess960,
                        const std::vector<std::string>& moves);

/// The name of each legal move, and its share of perft to `depth`.
std::vector<std::pair<std::string, Count>> divide(PerftEngine& perft, const Position& position,
                                                  int depth);

}  // namespace gridmate::api
