#pragma once

#include "core/perft/options.hpp"
#include "host/cpu/perft/frontier.hpp"

namespace gridmate::cpu {

// Both take children as a Brood hands them over, and weigh each by its paths.

/// The paths of two more plies.
Count count_leaves(std::span<const Node> nodes, std::span<const std::size_t> ends);

/// The statistics of one more ply.
Statistics<Count> classify_leaves(std::span<const Node> nodes, std::span<const std::size_t> ends);

}  // namespace gridmate::cpu
