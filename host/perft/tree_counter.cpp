#include "host/perft/tree_counter.hpp"

#include <cmath>
#include <map>

#include "core/perft/options.hpp"

namespace gridmate::jobs {
namespace {

/// Of the time that a tree takes, if its distinct positions are asked for.
constexpr double kShareOfUnique = 0.9;

PerftOptions within(PerftOptions options, ProgressSpan span) {
  options.on_progress = [span, tell = options.on_progress](double share, double nodes) {
    tell(std::lerp(span.begin, span.end, share), nodes);
  };
  return options;
}

std::uint64_t count_unique(PerftEngine& engine, const Board& root, PerftOptions options) {
  options.merge = true;
  return engine.count_unique(root, options);
}

void count_group(PerftEngine& engine, const PerftRequest& request,
                 const std::vector<PerftTree*>& trees, PerftOptions options) {
  std::vector<Board> roots;
  roots.reserve(trees.size());
  for (const PerftTree* tree : trees) roots.push_back(tree->root.board);

  if (request.unique) {
    for (std::size_t i = 0; i < trees.size(); ++i) {
      const ProgressSpan span = ProgressSpan{0, kShareOfUnique}.part(i, i + 1, trees.size());
      trees[i]->unique = count_unique(engine, roots[i], within(options, span));
    }
    options = within(options, {kShareOfUnique, 1});
  }
  // A tree of no depth has no last move; its case knows the move that led to it.
  if (request.statistics && options.depth > 0) {
    const std::vector<Statistics<Count>> counts = engine.statistics(roots, options);
    for (std::size_t i = 0; i < trees.size(); ++i) trees[i]->counts = counts[i];
  } else {
    const std::vector<Count> counts = engine.count(roots, options);
    for (std::size_t i = 0; i < trees.size(); ++i) trees[i]->counts[kNodes] = counts[i];
  }
}

}  // namespace

void count_trees(PerftEngine& engine, const PerftRequest& request,
                 std::span<PerftTree* const> trees, const PerftProgress& on_progress,
                 bool related) {
  std::map<int, std::vector<PerftTree*>> by_depth;
  for (PerftTree* tree : trees) by_depth[tree->depth].push_back(tree);

  const auto work_of = [](const auto& group) {
    return estimated_nodes(group.first) * static_cast<double>(group.second.size());
  };
  double total = 0;
  for (const auto& group : by_depth) total += work_of(group);
  double done = 0;
  for (const auto& group : by_depth) {
    const double work = work_of(group);
    count_group(
        engine, request, group.second,
        {.depth = group.first,
         .merge = request.merge,
         .on_progress = [&](double share,
                            double nodes) { on_progress((done + share * work) / total, nodes); },
         .related = related});
    done += work;
  }
}

void count_part(PerftEngine& engine, const PerftRequest& request, const TreePart& part,
                PerftTree& sum, const PerftProgress& on_progress) {
  sum.counts = {};
  sum.unique = 0;
  const std::size_t slices = std::max<std::size_t>(part.slices.size(), 1);
  for (std::size_t i = 0; i < slices; ++i) {
    PerftOptions options =
        within({sum.depth, request.merge, on_progress}, ProgressSpan{}.part(i, i + 1, slices));
    if (!part.slices.empty()) options.slice = part.slices[i];
    if (request.unique) {
      sum.unique +=
          count_unique(engine, part.forest.roots[0], within(options, {0, kShareOfUnique}));
      options = within(options, {kShareOfUnique, 1});
    }
    sum.counts = saturating_add(sum.counts,
                                request.statistics
                                    ? engine.forest_statistics(part.forest, options)
                                    : Statistics<Count>{engine.count_forest(part.forest, options)});
  }
}

}  // namespace gridmate::jobs
