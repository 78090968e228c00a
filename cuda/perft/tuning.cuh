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

/// A child set ends with the group that brings it to this size, at which its table fits the second
/// cache of a large GPU. A larger group than the most is merged in pieces.
inline constexpr std::size_t kBroodSeeds = std::size_t{1} << 22;
inline constexpr std::size_t kMostBroodSeeds = std::size_t{1} << 26;

/// A child set may have one part in this many of the memory.
inline constexpr std::size_t kBroodShareIsOneIn = 4;

/// The offsets of their children must fit 32 bits, as must the index of a node.
inline constexpr std::size_t kMostSurveyedParents = std::size_t{1} << 22;
inline constexpr std::size_t kMostNodes = (std::size_t{1} << 31) - 1;

/// A frontier is full when less than one part in this many is free; further child sets would be
/// tiny.
inline constexpr std::size_t kFullWhenFreePartIs = 16;

/// Without merging, a frontier need only be large enough to hide launches and waits.
inline constexpr std::size_t kMaxUnmergedNodes = std::size_t{1} << 24;

/// A report of progress makes the host wait for the device.
inline constexpr std::chrono::milliseconds kReportInterval{250};

}  // namespace gridmate::cuda::perft_tuning
