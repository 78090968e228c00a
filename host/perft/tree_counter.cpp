#include "host/perft/tree_counter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/perft/options.hpp"
#include "host/cpu/backend.hpp"
#include "host/perft/tasks/split.hpp"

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
    context.fail_check(item.place(),
                       fmt::format("depth {} has {} {}, not the {} stated", item.depth.value_or(0),
                                   count, name_of_figure(which), stated));
  }
  return are_right;
}

Workload workload_of_nodes(double nodes) {
  constexpr double kNodesASecond = 7e9;
  const double seconds = nodes / kNodesASecond;
  return {.on_cpu = seconds, .on_gpu = seconds / kThreadsLikeAGpu};
}

Workload workload_of_cases(std::span<const PerftCase> cases, const PerftRequest& request,
                           int times) {
  constexpr int kDepthThatMerges = 7;
  constexpr double kGainOfMerging = 7;
  const bool merges = request.merge && !request.statistics && !request.unique;
  double nodes = 0;
  for (const PerftCase& item : cases) {
    const int depth = item.depth.value_or(0);
    double found = 0;
    for (const PerftTree& tree : item.trees) found += std::pow(guess_branching(tree), tree.depth);
    // A tree that starts narrow mostly widens.
    nodes += std::max(found, item.trees.empty() ? 0 : estimated_nodes(depth)) /
             (merges && depth >= kDepthThatMerges ? kGainOfMerging : 1);
  }
  return workload_of_nodes(times * nodes);
}

Workload workload_of_suite(const formats::LikelyText& text, int depth) {
  constexpr double kLineBytes = 64;
  constexpr double kNodesLikeALine = 9000;  // a thread counts them while it reads and writes one
  constexpr double kShareOfFeeding = 1.0 / 20;
  const double lines = text.bytes / kLineBytes;
  Workload work = workload_of_nodes(lines * (kNodesLikeALine + estimated_nodes(depth)));
  work.feeding = kShareOfFeeding * workload_of_nodes(lines * kNodesLikeALine).on_cpu;
  work.reading = text.unpacking_seconds;
  work.in_order = text.in_order_seconds;
  return work;
}

}  // namespace gridmate::jobs
