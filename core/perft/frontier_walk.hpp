#pragma once

// Breadth-first perft within a memory budget, for any backend. A frontier holds the nodes of one
// ply, each with the number of paths that lead to it. A backend supplies:
//
//   Frontier::size(), Frontier::bytes()
//   Expander::bytes_per_node()
//   Expander::sort_by_kinship(frontier), which need do nothing if it does not merge
//   Expander::expand(parents, next_parent, capacity): a Frontier of about `capacity` nodes at most,
//       holding the children of the parents from `next_parent` on, which it advances by at least
//       one

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "core/diagnostic.hpp"
#include "core/move.hpp"

namespace gridmate {

/// Merging is of no use above this ply, where two paths can first reach one position.
inline constexpr int kFirstTransposition = 3;

/// A stretch of a job's progress, which runs from 0 to 1.
struct ProgressSpan {
  double begin = 0;
  double end = 1;

  double at(std::size_t done, std::size_t total) const {
    return begin + (end - begin) * static_cast<double>(done) / static_cast<double>(total);
  }

  ProgressSpan part(std::size_t first, std::size_t last, std::size_t total) const {
    return {at(first, total), at(last, total)};
  }
};

namespace detail {

/// Sorting pays only if the children will come in parts, and the parts are large.
inline bool worth_sorting(std::size_t parents, std::size_t capacity) {
  constexpr std::size_t kGrowthOfAPly = 12;
  constexpr std::size_t kFewParents = 1024;
  return parents > kFewParents && parents * kGrowthOfAPly > capacity;
}

/// The plies to come share the spare memory. In a deep, narrow tree each ply replaces the last, and
/// a share for every one of them would split plies that fit.
inline constexpr int kMostShares = 3;

inline std::size_t what_is_left(std::size_t memory, std::size_t used) {
  return memory - std::min(memory, used);
}

/// However little memory there is, the children of one node must fit.
template <class Expander>
std::size_t capacity_within(const Expander& expander, std::size_t memory) {
  return std::max<std::size_t>(memory / expander.bytes_per_node(), kMaxMoves);
}

}  // namespace detail

/// Advances a frontier by `plies`, and hands the result to `finish(frontier, span)`.
///
/// A ply that fits replaces the one before. A ply that does not is made in parts, each walked to
/// the end before the next is made; equal positions in different parts are then counted twice.
template <class Expander, class Frontier, class Finish>
void walk_frontier(Expander& expander, Frontier frontier, int plies, std::size_t memory,
                   ProgressSpan span, const Finish& finish) {
  std::size_t next_parent = 0;
  while (plies > 0 && frontier.size() > 0) {
    const std::size_t spare = detail::what_is_left(memory, frontier.bytes());
    const std::size_t capacity =
        detail::capacity_within(expander, spare / std::min(plies, detail::kMostShares));
    const std::size_t first = next_parent;
    if (first == 0 && detail::worth_sorting(frontier.size(), capacity))
      expander.sort_by_kinship(frontier);
    Frontier children = expander.expand(frontier, next_parent, capacity);
    const ProgressSpan part = span.part(first, next_parent, frontier.size());
    if (next_parent < frontier.size()) {
      walk_frontier(expander, std::move(children), plies - 1, spare, part, finish);
    } else {
      frontier = std::move(children);
      next_parent = 0;
      span = part;
      --plies;
    }
  }
  finish(frontier, span);
}

/// About how many times the distinct positions of the ply before a ply has.
inline constexpr double kGrowthOfAPly = 10;

/// The whole frontier `plies` further on, from an expander that merges.
template <class Expander, class Frontier, class OnProgress>
Frontier whole_frontier(Expander& expander, Frontier frontier, int plies, std::size_t memory,
                        const OnProgress& on_progress) {
  for (int ply = 1; ply <= plies && frontier.size() > 0; ++ply) {
    const std::size_t spare = detail::what_is_left(memory, frontier.bytes());
    std::size_t next_parent = 0;
    Frontier children =
        expander.expand(frontier, next_parent, detail::capacity_within(expander, spare));
    if (next_parent < frontier.size()) {
      throw Failure("the distinct positions at depth " + std::to_string(ply) + " do not fit in " +
                    std::to_string(memory) + " bytes: raise " + kMemoryOption +
                    " or lower the depth");
    }
    frontier = std::move(children);
    on_progress(__builtin_powi(kGrowthOfAPly, ply - plies), 0);
  }
  return frontier;
}

}  // namespace gridmate
