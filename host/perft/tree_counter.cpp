#include "host/perft/tree_counter.hpp"

#include <cmath>
#include <map>

namespace gridmate::jobs {
namespace {

void count_group(PerftEngine& engine, const PerftRequest& request,
                 const std::vector<PerftTree*>& trees, PerftOptions options) {
  std::vector<Board> roots;
  roots.reserve(trees.size());
  for (const PerftTree* tree : trees) roots.push_back(tree->root.board);

  if (request.unique) {  // first, because it may not fit
    constexpr double kShareOfUnique = 0.9;
    const PerftProgress of_all = options.on_progress;
    for (std::size_t i = 0; i < trees.size(); ++i) {
      const auto of_tree = [&](double share, double nodes) {
        of_all(
            kShareOfUnique * (static_cast<double>(i) + share) / static_cast<double>(trees.size()),
            nodes);
      };
      trees[i]->unique = engine.count_unique(trees[i]->root.board, {options.depth, true, of_tree});
    }
    options.on_progress = [of_all](double share, double nodes) {
      of_all(std::lerp(kShareOfUnique, 1, share), nodes);
    };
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
                 std::span<PerftTree* const> trees, const PerftProgress& on_progress) {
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
    count_group(engine, request, group.second,
                {.depth = group.first,
                 .merge = request.merge,
                 .on_progress = [&](double share, double nodes) {
                   on_progress((done + share * work) / total, nodes);
                 }});
    done += work;
  }
}

Statistics<Count> count_forest(PerftEngine& engine, const PerftRequest& request,
                               const Forest& forest, int depth, const PerftProgress& on_progress) {
  const PerftOptions options{depth, request.merge, on_progress};
  return request.statistics ? engine.forest_statistics(forest, options)
                            : Statistics<Count>{engine.count_forest(forest, options)};
}

}  // namespace gridmate::jobs
