#pragma once

#include <functional>
#include <optional>

#include "core/perft/options.hpp"
#include "core/perft/progress_span.hpp"

namespace gridmate {

/// The distinct positions of one slice by fine_slice_key(), or nothing if they overflow.
using CountSlice = std::function<std::optional<std::uint64_t>(Slice, ProgressSpan)>;

/// How large a set should be: no larger than `most`, nor than the tree could fill.
std::size_t distinct_capacity(const PerftOptions& options, std::size_t most);

/// The distinct positions at the end of a tree, in as many passes as a set of `capacity` needs.
std::uint64_t count_distinct(const Board& root, const PerftOptions& options, std::size_t capacity,
                             const CountSlice& count_slice);

}  // namespace gridmate
