#pragma once

// Every tuning number of CPU perft.

#include <cstddef>

namespace gridmate::cpu::perft_tuning {

/// A thread takes whole groups until it has this many parents.
inline constexpr std::size_t kParentsATask = 256;

/// Parents lie scattered, so each is fetched this long before its turn.
inline constexpr std::size_t kParentsAhead = 4;

/// So many children are merged at once.
inline constexpr std::size_t kLitterNodes = 128;

/// A child set is handed over at this size, which leaves few slabs half empty.
inline constexpr std::size_t kChildSetNodes = 8192;

/// A larger group is merged in pieces, so that a thread can stop within a second.
inline constexpr std::size_t kMostChildSetNodes = std::size_t{1} << 21;

/// The distinct children of a parent, on average over a group: seldom more, and seldom fewer.
inline constexpr std::size_t kMostChildrenOfAParent = 28;
inline constexpr std::size_t kFewChildrenOfAParent = 4;

/// The child sets of all threads may have one part in this many of the memory.
inline constexpr std::size_t kChildSetShareIsOneIn = 8;

/// Without merging, a frontier need only be large enough to make groups.
inline constexpr std::size_t kUnmergedNodesAThread = std::size_t{1} << 17;

/// The most that a thread numbers. A larger table would only miss the cache more.
inline constexpr std::size_t kMostArmies = std::size_t{1} << 20;

/// Enough positions to hide the cache misses of a PositionSet.
inline constexpr std::size_t kInsertedAtOnce = 128;

/// The most boards and sharp moves that are counted together; they should stay in the first cache.
inline constexpr std::size_t kSharpBatchBoards = 128;
inline constexpr std::size_t kSharpBatchMoves = 512;

/// The trees of two plies or fewer in one task.
inline constexpr std::size_t kLeafGrain = 1024;

/// Trees up to this deep are small, so each thread takes whole ones when there are enough.
inline constexpr int kDeepestSmallTree = 6;
inline constexpr std::size_t kSmallTreesPerThread = 4;

}  // namespace gridmate::cpu::perft_tuning
