#include "host/perft/tree_counter.hpp"

#include <fmt/format.h>

#include "host/cpu/backend.hpp"
#include "host/perft/figures.hpp"

namespace gridmate::jobs {
namespace {

/// What a core gets through in some seconds.
constexpr Count kMostNodesForStatistics = 10'000'000'000;
constexpr Count kMostNodesForUnique = 200'000'000;

PerftTree counted_again(const PerftCase& item, const PerftRequest& request,
                        const JobContext& context) {
  PerftTree tree{item.position.value_or(Position{}), item.depth.value_or(0)};
  const std::unique_ptr<Backend> cpu = cpu::make_backend(context.memory / kListShareIsOneIn);
  count_trees(*cpu->perft_engine(), request, std::array{&tree},
              [&](double /*share*/, double /*nodes*/) { context.throw_if_stopped(); });
  return tree;
}

}  // namespace

bool has_right_figures(const PerftCase& item, const PerftRequest& request,
                       const JobContext& context) {
  PerftTree found;
  for (const PerftTree& tree : item.trees) found.counts = saturating_add(found.counts, tree.counts);
  found.unique = item.trees.at(0).unique;
  bool knows_statistics = request.statistics;
  bool knows_unique = request.unique && !request.divide;  // the moves' positions overlap

  bool are_right = true;
  for (const auto& [which, stated] : item.figures) {
    const bool is_unique = which == StatedFigure::kUnique;
    bool& is_known = is_unique ? knows_unique : knows_statistics;
    if (!is_known && item.nodes() > (is_unique ? kMostNodesForUnique : kMostNodesForStatistics)) {
      context.warn({"unchecked_count",
                    "in so large a tree, " + std::string(name_of_figure(which)) +
                        " is checked only under " + OptionName{is_unique ? "unique" : "stats"},
                    item.place()});
      continue;
    }
    if (!std::exchange(is_known, true)) {
      const PerftTree again =
          counted_again(item, {.statistics = !is_unique, .unique = is_unique}, context);
      if (is_unique) found.unique = again.unique;
      if (!is_unique) found.counts = again.counts;
    }
    const Count count = is_unique ? found.unique : found.counts[which];
    if (count == stated) continue;
    are_right = false;
    context.fail_check(
        {.cause = fmt::format("depth {} has {} {}, not the {} stated", item.depth.value_or(0),
                              count, name_of_figure(which), stated),
         .place = item.place()});
  }
  return are_right;
}

}  // namespace gridmate::jobs
