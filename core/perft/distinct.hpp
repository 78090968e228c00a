#pragma once

#include <functional>
#include <optional>

#include "core/perft/frontier_walk.hpp"
#include "core/perft/options.hpp"

namespace gridmate {

/// The distinct positions at the end of a `leg`, by fine_slice_key(), or nothing if they overflow a
/// set of `capacity`.
using CountSlice =
    std::function<std::optional<std::uint64_t>(const RestOfWalk& leg, std::size_t capacity)>;

/// The distinct positions at the end of a tree, in as many passes as the `memory` needs.
std::uint64_t count_distinct(const Board& root, const PerftOptions& options, std::size_t memory,
                             const CountSlice& count_slice);

}  // namespace gridmate
