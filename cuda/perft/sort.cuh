#pragma once

#include "cuda/perft/frontier.cuh"

namespace gridmate::cuda {

/// Two keys and a spare index.
inline constexpr std::size_t kSortingBytesPerNode =
    2 * sizeof(std::uint64_t) + sizeof(std::uint32_t);

/// Orders a frontier by its roots, and under each root by group_key(). The nodes stay in place.
void order_by_group_key(Frontier& frontier, const Stream& stream);

}  // namespace gridmate::cuda
