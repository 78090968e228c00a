#pragma once

// Depth-first perft on the calling thread. A tree that is walked path by path fits 64 bits.

#include <cstdint>
#include <span>
#include <vector>

#include "core/board.hpp"
#include "core/perft/options.hpp"

namespace gridmate::cpu {

std::vector<std::uint64_t> count_subtrees(std::span<const Board> roots, int depth);

std::vector<Statistics<std::uint64_t>> classify_subtrees(std::span<const Board> roots, int depth);

}  // namespace gridmate::cpu
