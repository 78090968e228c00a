#pragma once

// Breadth-first perft within a memory budget, for any backend. A frontier holds the nodes of one
// ply, each with the number of paths that lead to it. A backend supplies:
//
//   Frontier::size(), Frontier::bytes()
//   Expander::merges(), Expander::bytes_per_node()
//   Expander::expand(parents, next_parent, capacity, slice_filter): a Frontier of about `capacity`
//   nodes at
//       most, in the order of their group key, holding the children of the parents from
//       `next_parent` on, which it advances by at least one
//   Expander::sample(frontier, size): up to so many of its boards, evenly spaced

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
  std::size_t memory = 0;
  ProgressSpan span;
  bool may_make_passes = true;
  bool must_merge = false;  ///< fail, rather than make portions far from the end
};

inline Failure<> too_many_distinct_positions() {
  return Failure("the distinct positions do not fit in memory, even in passes: raise " +
                 kMemoryOption);
}

/// Advances a frontier, and hands the result to `finish(frontier, span)`, in one piece or several.
///
/// A ply that fits replaces the one before. If the last would not fit, the rest of the walk is made
/// in passes, a slice each. Any other ply that does not fit is made in portions, each walked to the
/// end before the next is made; equal positions in different portions are then counted twice.
template <class Expander, class Frontier>
class FrontierWalk {
 public:
  using Finish = std::function<void(const Frontier&, ProgressSpan)>;

  FrontierWalk(const Expander& expander, Finish finish)
      : expander_(expander), finish_(std::move(finish)) {}

  void run(Frontier roots, const RestOfWalk& leg) const {
    walk(std::make_shared<const Frontier>(std::move(roots)), leg);
  }

 private:
  using Held = std::shared_ptr<const Frontier>;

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

  /// Returns how many times over the last two plies have filled their room.
  double walk(Held frontier, RestOfWalk leg) const {
    double fill = 0;
    double growth = kGrowthOfAPly;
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
          expander_.expand(*frontier, next_parent, capacity,
                           SliceFilter(leg.slice, below.plies + leg.slice_beyond)));
      made += children->size();
      if (leg.plies <= 2) fill = std::max(fill, ratio(made, capacity));
      below.span = leg.span.part(first, next_parent, frontier->size());
      if (next_parent < frontier->size()) {
        if (leg.must_merge && below.plies > kMostPliesBelowAPortion)
          throw too_many_distinct_positions();
        fill = std::max(fill, walk(std::move(children), below));
        continue;
      }
      growth = ratio(children->size(), next_parent - first);
      frontier = std::move(children);
      below.memory = leg.memory;
      leg = below;
      next_parent = made = 0;
    }
    finish_(*frontier, leg.span);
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
    const Cells cells(leg.slice, expander_.sample(*base, kSampledBoards), leg.plies,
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
