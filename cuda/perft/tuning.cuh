#pragma once

// Every tuning number of GPU perft.

#include <chrono>
#include <cstddef>

namespace gridmate::cuda::perft_tuning {

/// The kernels that count the last plies. Four blocks of four warps keep 16 warps on an SM, and
/// leave each thread 128 registers, so that nothing spills.
inline constexpr int kLeafBlock = 128;
inline constexpr int kLeafBlocksPerSm = 4;

/// The moves that a lane queues at a time. A lane with more generates them again for the rest.
inline constexpr int kQueueDepth = 64;

/// The kernels that build frontiers.
inline constexpr int kExpandBlock = 256;

/// The parents and children of one round of expansion. Their offsets must fit 32 bits.
inline constexpr std::size_t kMaxRoundParents = std::size_t{1} << 22;
inline constexpr std::size_t kMaxRoundChildren = std::size_t{1} << 26;

/// A round counts the moves of no more parents than would fill its room at this many each.
inline constexpr std::size_t kLowBranching = 8;

/// A frontier is full when less than one part in this many is free; further rounds would be tiny.
inline constexpr std::size_t kFullWhenFreePartIs = 16;

/// Without merging, a frontier need only be large enough to hide launches and waits.
inline constexpr std::size_t kMaxUnmergedNodes = std::size_t{1} << 24;

/// A report of progress makes the host wait for the device.
inline constexpr std::chrono::milliseconds kReportInterval{250};

}  // namespace gridmate::cuda::perft_tuning
