#pragma once

// Boards that are alike, such as those with the same mover's men, should stand together.

#include <cstdint>
#include <span>
#include <vector>
#include "core/board/board.hpp"
#include "core/perft/options.hpp"
#include "host/cpu/perft/frontier.hpp"

namespace gridmate::cpu {

/// Perft 2 of each board.
void count_two_plies(std::span<const Board> boards, std::span<std::uint64_t> counts);

/// The statistics of each board's moves.
void classify_moves(std::span<const Board> boards, std::span<Statistics<std::uint64_t>> counts);

// Both take children as a ChildSet hands them over, and weigh each by its paths.

/// The paths of two more plies.
Count count_leaves(std::span<const Node> nodes, std::span<const std::size_t> ends);

/// The statistics of one more ply.
Statistics<Count> classify_leaves(std::span<const Node> nodes, std::span<const std::size_t> ends);

// Depth-first perft on the calling thread. A tree that is walked path by path fits 64 bits.

std::vector<std::uint64_t> count_subtrees(std::span<const Board> roots, int depth);

std::vector<Statistics<std::uint64_t>> classify_subtrees(std::span<const Board> roots, int depth);

}  // namespace gridmate::cpu
