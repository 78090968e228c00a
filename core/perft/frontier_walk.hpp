#pragma once

// Breadth-first perft within a memory budget, for any backend. A frontier holds the nodes of one
// ply, each with the number of paths that lead to it. A backend supplies:
//
//   Frontier::size(), Frontier::bytes()
//   Expander::merges(), Expander::bytes_per_node()
//   Expander::expand(parents, next_parent, capacity, slice_filter): a Frontier of about `capacity`
//       nodes at most, in the order of their group key, holding the children of the parents from
//       `next_parent` on, which it advances by at least one
//   Expander::sample(frontier, size): up to so many of its boards, evenly spaced
//   Expander::carries_up(): whether each node has totals of its own
//   Expander::carry_up(children, parents): adds the children's totals to their parents'

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>

#include "core/diagnostic.hpp"
#include "core/perft/options.hpp"
#include "core/perft/slice_filter.hpp"

namespace gridmate {

/// Merging is of no use above this ply, where two paths can first reach one position.
inline constexpr int kFirstTransposition = 3;

/// About how many times the distinct positions of the ply before a ply has.
inline constexpr double kGrowthOfAPly = 12;

/// Whether many roots share one walk, and get their own totals back. Such a walk keeps all its
/// plies, so it must be short.
inline bool walks_together(std::size_t roots, const PerftOptions& options) {
  constexpr int kDeepest = 9;
  return options.related && options.merge && roots > 1 && options.depth > kCountedPlies &&
         options.depth <= kDeepest;
}

inline std::size_t what_is_left(std::size_t memory, std::size_t used) {
  return memory - std::min(memory, used);
}

/// The cells of the next pass, from how full the last has made its memory.
inline std::size_t next_pass_width(std::size_t width, double fill) {
  constexpr double kWantedFill = 0.7;
  const double factor = std::clamp(kWantedFill / std::max(fill, 1e-9), 1.0 / 4, 4.0);
  return std::max<std::size_t>(std::llround(static_cast<double>(width) * factor), 1);
}

/// What is left of a walk.
struct RestOfWalk {
  int plies = 0;
  Slice slice;
  int slice_beyond = 0;  ///< the plies from the walk's end to the slice's ply
  Side keyed = Side::kWaiter;
  std::size_t memory = 0;
  ProgressSpan span;
  bool may_make_passes = true;
  bool must_merge = false;  ///< fail, rather than make portions far from the end
  bool is_portion = false;  ///< other frontiers have more of the same groups

  /// For the moves that leave so many plies of the walk.
  SliceFilter filter(int plies_left) const { return {slice, plies_left + slice_beyond, keyed}; }
};

inline Failure<> too_many_distinct_positions() {
  return Failure("the distinct positions do not fit in memory, even in passes: raise " +
                 kMemoryOption);
}

/// Advances a frontier, and hands the result to `finish(frontier, leg)`, in one piece or several.
///
/// A ply that fits replaces the one before. If the last would not fit, the rest of the walk is made
/// in passes, a slice each. Any other ply that does not fit is made in portions, each walked to the
/// end before the next is made; equal positions in different portions are then counted twice.
template <class Expander, class Frontier>
class FrontierWalk {
 public:
  using Held = std::shared_ptr<const Frontier>;
  using Finish = std::function<void(const Frontier&, const RestOfWalk&)>;

  FrontierWalk(const Expander& expander, Finish finish)
      : expander_(expander), finish_(std::move(finish)) {}

  /// Returns how many times over the last two plies have filled their room. The roots are freed
  /// when they are done with, unless the caller holds them too.
  double run(Held roots, const RestOfWalk& leg) const { return walk(std::move(roots), leg); }

 private:
  static constexpr int kMostShares = 3;

  /// Portions multiply at each ply below them.
  static constexpr int kMostPliesBelowAPortion = 6;

  /// Further from a slice's ply, a slice filter keeps nearly all, and each pass would repeat it.
  static constexpr int kLongestPass = 4;

  static constexpr double kGamesPerPass = 64;
  static constexpr double kMostGames = 1 << 16;
  static constexpr std::size_t kSampledBoards = 4096;

  /// However little memory there is, the children of one node must fit.
  std::size_t nodes_within(std::size_t memory) const {
    return std::max<std::size_t>(memory / expander_.bytes_per_node(), kMaxMoves);
  }

  /// The plies to come share the spare memory. But in a narrow tree each ply replaces the last, and
  /// may have half of all.
  std::size_t capacity_below(const Frontier& parents, const RestOfWalk& leg, double growth) const {
    constexpr double kNarrow = 2;
    const std::size_t spare = what_is_left(leg.memory, parents.bytes());
    const bool narrow = growth < kNarrow && leg.plies > kLongestPass;
    return nodes_within(narrow ? std::min(spare, leg.memory / 2)
                               : spare / std::min(leg.plies, kMostShares));
  }

  double walk(Held frontier, RestOfWalk leg, double growth = kGrowthOfAPly) const {
    double fill = 0;
    std::size_t next_parent = 0;
    std::size_t made = 0;
    while (leg.plies > 0 && frontier->size() > 0) {
      const std::size_t first = next_parent;
      if (first == 0 && ran_in_passes(frontier, leg, growth)) return fill;
      RestOfWalk below = leg;
      below.plies = leg.plies - 1;
      below.memory = what_is_left(leg.memory, frontier->bytes());
      const std::size_t capacity = capacity_below(*frontier, leg, growth);
      Held children = std::make_shared<const Frontier>(
          expander_.expand(*frontier, next_parent, capacity, leg.filter(below.plies)));
      made += children->size();
      if (leg.plies <= 2) fill = std::max(fill, ratio(made, capacity));
      const bool is_last = next_parent == frontier->size();
      const double children_each = ratio(children->size(), next_parent - first);
      below.span = leg.span.part(first, next_parent, frontier->size());
      below.is_portion = leg.is_portion || first > 0 || !is_last;
      if (!is_last && leg.must_merge && below.plies > kMostPliesBelowAPortion)
        throw too_many_distinct_positions();

      if (expander_.carries_up()) {
        fill = std::max(fill, walk(children, below, children_each));
        expander_.carry_up(*children, *frontier);
        if (is_last) return fill;
      } else if (!is_last) {
        fill = std::max(fill, walk(std::move(children), below));
      } else {
        growth = children_each;
        frontier = std::move(children);
        below.memory = leg.memory;
        leg = below;
        next_parent = made = 0;
      }
    }
    finish_(*frontier, leg);
    return fill;
  }

  /// Passes start two plies before the end, or earlier if that ply would be too large to keep.
  bool ran_in_passes(const Held& base, RestOfWalk leg, double growth) const {
    if (!leg.may_make_passes || !expander_.merges() || leg.plies > kLongestPass) return false;
    const auto fill_after = [&](int plies) {
      return ratio(base->size(), nodes_within(leg.memory)) * std::pow(growth, plies);
    };
    const double passes = 2 * fill_after(leg.plies);
    if (passes < 1.5 || (leg.plies > 2 && fill_after(leg.plies - 2) < 0.25)) return false;
    const Cells cells(leg.slice, expander_.sample(*base, kSampledBoards),
                      leg.plies + leg.slice_beyond,
                      static_cast<std::size_t>(std::min(passes * kGamesPerPass, kMostGames)));
    if (passes * cells.share() < 1.5 || cells.size() == 1) return false;

    const ProgressSpan span = leg.span;
    leg.may_make_passes = false;
    leg.memory = what_is_left(leg.memory, base->bytes());
    auto width = static_cast<std::size_t>(
        std::ceil(static_cast<double>(cells.size()) / (passes * cells.share())));
    for (std::size_t begin = 0, end = 0; begin < cells.size(); begin = end) {
      end = std::min(begin + width, cells.size());
      leg.slice = cells.slice(begin, end);
      leg.span = span.part(begin, end, cells.size());
      width = next_pass_width(width, walk(base, leg));
    }
    return true;
  }

  static double ratio(std::size_t a, std::size_t b) {
    return static_cast<double>(a) / static_cast<double>(b);
  }

  const Expander& expander_;
  Finish finish_;
};

}  // namespace gridmate
