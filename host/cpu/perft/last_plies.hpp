#pragma once

// Boards that are alike, such as those with the same mover's men, should stand together.

#include <cstdint>
#include <span>

#include "core/board.hpp"
#include "core/perft/options.hpp"

namespace gridmate::cpu {

/// Perft 2 of each board.
void count_two_plies(std::span<const Board> boards, std::span<std::uint64_t> counts);

/// The statistics of each board's moves.
void classify_moves(std::span<const Board> boards, std::span<Statistics<std::uint64_t>> counts);

}  // namespace gridmate::cpu
