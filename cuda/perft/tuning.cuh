#pragma once

// Every tuning number of GPU perft.

#include <chrono>
#include <cstddef>

namespace gridmate::cuda::perft_tuning {

/// The kernels that count the last plies. Five blocks of four warps keep 20 warps on an SM, and
/// leave each thread 96 registers. What then spills is under 1% of the instructions.
inline constexpr int kLeafBlock = 128;
inline constexpr int kLeafBlocksPerSm = 5;

/// With fewer seeds than this for each thread that the device runs at once, warps would differ too
/// much in their turns. Each seed then gets a thread, and the device evens out the blocks.
inline constexpr unsigned kFewestTurns = 8;

/// The moves that a lane queues at a time. A lane with more generates them again for the rest.
inline constexpr int kQueueDepth = 64;

/// The kernels that build frontiers.
inline constexpr int kExpandBlock = 256;

/// A child set has about this many seeds, at which its table fits the second cache of a large GPU.
/// It grows to hold a whole group, but a group of more than the most is merged in pieces.
inline constexpr std::size_t kUsualSeeds = std::size_t{1} << 22;
inline constexpr std::size_t kMostSeeds = std::size_t{1} << 26;

/// The child sets that are under way may have one part in this many of the memory.
inline constexpr std::size_t kChildSetShareIsOneIn = 3;

/// The offsets of their children must fit 32 bits, as must the index of a node.
inline constexpr std::size_t kMostPlannedParents = std::size_t{1} << 22;
inline constexpr std::size_t kMostNodes = (std::size_t{1} << 31) - 1;

/// A frontier gets this much more room than its first child sets foretell.
inline constexpr double kFrontierMargin = 1.25;

/// Without merging, a frontier need only be large enough to hide launches and waits.
inline constexpr std::size_t kMaxUnmergedNodes = std::size_t{1} << 24;

/// A count gives up when allocations fail although it has planned for no more than this.
inline constexpr std::size_t kLeastMemory = std::size_t{1} << 20;

/// A report of progress makes the host wait for the device.
inline constexpr std::chrono::milliseconds kReportInterval{250};

}  // namespace gridmate::cuda::perft_tuning
