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

/// The statistics of each board's paths of two plies.
void classify_two_plies(std::span<const Board> boards, std::span<Statistics<std::uint64_t>> counts);

/// The statistics of a board's moves.
Statistics<std::uint64_t> classify_moves(const Board& board);

// Both count two plies below each child, and give the sum of those counts times its paths. They
// also add each count to the totals of the parents that are linked to that child.

Count count_leaves(const Children& children, const Frontier& parents);
Statistics<Count> classify_leaves(const Children& children, const Frontier& parents);

// Depth-first perft on the calling thread. A tree that is walked path by path fits 64 bits.

std::vector<std::uint64_t> count_subtrees(std::span<const Board> roots, int depth);

std::vector<Statistics<std::uint64_t>> classify_subtrees(std::span<const Board> roots, int depth);

}  // namespace gridmate::cpu
