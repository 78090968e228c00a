#pragma once

// Every tuning number of CPU perft.

#include <cstddef>

namespace gridmate::cpu::perft_tuning {

/// The parents that a thread expands at a time: enough children to hide the table's cache misses.
inline constexpr std::size_t kExpandBatch = 8;

/// The parents between two chances to stop an expansion.
inline constexpr std::size_t kParentsPerPulse = 32768;

/// The nodes that a thread reserves in a frontier at a time.
inline constexpr std::size_t kNodeBlock = 512;

/// The nodes in one task of a light pass over a frontier.
inline constexpr std::size_t kScanGrain = 4096;

/// The most boards and sharp moves that are counted together; they should stay in the first cache.
inline constexpr std::size_t kSharpBatchBoards = 128;
inline constexpr std::size_t kSharpBatchMoves = 512;

/// The subtrees of two plies or fewer in one task.
inline constexpr std::size_t kLeafGrain = 1024;

/// Without merging, a tree is split until there are this many subtrees a thread.
inline constexpr std::size_t kSubtreesPerThread = 1024;

/// Trees up to this deep are small, so each thread takes whole ones when there are enough.
inline constexpr int kDeepestSmallTree = 6;
inline constexpr std::size_t kSmallTreesPerThread = 4;

}  // namespace gridmate::cpu::perft_tuning
