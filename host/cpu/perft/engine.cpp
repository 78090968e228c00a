#include <atomic>
#include <mutex>

#include "core/perft/frontier_walk.hpp"
#include "host/cpu/engines.hpp"
#include "host/cpu/perft/frontier.hpp"
#include "host/cpu/perft/subtrees.hpp"
#include "host/cpu/perft/tuning.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::cpu {
namespace {

using perft_tuning::kShallowGrain;
using Progress = std::function<void(double)>;

// What is counted: a Total for each root, to which each subtree adds its share.

struct NodeCount {
  using Total = Count;
  static constexpr int kLeafDepth = 2;
  static constexpr auto kSubtrees = count_subtrees;

  static void add(Total& total, std::uint64_t nodes, Count paths) {
    total = saturating_add(total, saturating_multiply(paths, nodes));
  }
};

struct MoveStatistics {
  using Total = Statistics<Count>;
  static constexpr int kLeafDepth = 1;
  static constexpr auto kSubtrees = classify_subtrees;

  static void add(Total& total, const Statistics<std::uint64_t>& counts, Count paths) {
    for (int i = 0; i < kStatisticCount; ++i) NodeCount::add(total[i], counts[i], paths);
  }
};

/// Runs `work(begin, end)` on all threads, and reports the share of `size` that is done.
template <class Work>
void for_each_range_with_progress(std::size_t size, std::size_t grain, ProgressSpan span,
                                  const Progress& progress, const Work& work) {
  std::atomic<std::size_t> done = 0;
  for_each_range(size, grain, [&](std::size_t begin, std::size_t end) {
    work(begin, end);
    progress(span.at(done += end - begin, size));
  });
}

/// Walks the subtree of each board on all threads, and calls `add(begin, results)` for each range.
template <class Kind, class Add>
void walk_subtrees(std::span<const Board> boards, int depth, ProgressSpan span,
                   const Progress& progress, const Add& add) {
  const int above_leaves = std::max(depth - Kind::kLeafDepth, 0);
  const std::size_t grain = above_leaves == 0   ? kShallowGrain
                            : above_leaves == 1 ? kShallowGrain / 16
                                                : 1;
  for_each_range_with_progress(
      boards.size(), grain, span, progress, [&](std::size_t begin, std::size_t end) {
        add(begin, Kind::kSubtrees(boards.subspan(begin, end - begin), depth));
      });
}

/// Adds each board's subtree to `total`, `paths_to(index)` times.
template <class Kind, class Paths>
void add_subtrees(typename Kind::Total& total, std::span<const Board> boards, const Paths& paths_to,
                  int depth, ProgressSpan span, const Progress& progress) {
  std::mutex mutex;
  walk_subtrees<Kind>(boards, depth, span, progress, [&](std::size_t index, const auto& results) {
    typename Kind::Total part{};
    for (const auto& result : results) Kind::add(part, result, paths_to(index++));
    const std::scoped_lock lock(mutex);
    total = saturating_add(total, part);
  });
}

template <class Kind>
typename Kind::Total walk_merged(const Board& root, int depth, std::size_t memory,
                                 ProgressSpan span, const Progress& progress) {
  typename Kind::Total total{};
  const Expander expander;
  walk_frontier(expander, Frontier(root), depth - Kind::kLeafDepth, memory, span,
                [&](const Frontier& frontier, ProgressSpan part) {
                  const auto paths_to = [&](std::size_t node) {
                    return frontier.paths[node].value();
                  };
                  add_subtrees<Kind>(total, {frontier.boards.data(), frontier.size()}, paths_to,
                                     Kind::kLeafDepth, part, progress);
                });
  return total;
}

template <class Kind>
typename Kind::Total walk_unmerged(const Board& root, int depth, ProgressSpan span,
                                   const Progress& progress) {
  std::vector<Board> boards{root};
  const std::size_t enough = perft_tuning::kSubtreesPerThread * thread_count();
  for (; depth > Kind::kLeafDepth && boards.size() < enough; --depth) {
    std::vector<Board> children;
    for (const Board& board : boards) append_children(board, children);
    boards = std::move(children);
  }
  typename Kind::Total total{};
  add_subtrees<Kind>(
      total, boards, [](std::size_t /*node*/) { return Count{1}; }, depth, span, progress);
  return total;
}

class CpuPerftEngine : public PerftEngine {
 public:
  explicit CpuPerftEngine(std::size_t memory) : memory_(memory) {}

  std::vector<Count> count(std::span<const Board> roots, const PerftOptions& options) override {
    return walk<NodeCount>(roots, options);
  }

  std::vector<Statistics<Count>> statistics(std::span<const Board> roots,
                                            const PerftOptions& options) override {
    return walk<MoveStatistics>(roots, options);
  }

  std::uint64_t count_unique(const Board& root, const PerftOptions& options) override {
    const Expander expander;
    return whole_frontier(expander, Frontier(root), options.depth, memory_, options.on_progress)
        .size();
  }

 private:
  template <class Kind>
  std::vector<typename Kind::Total> walk(std::span<const Board> roots,
                                         const PerftOptions& options) {
    const int depth = options.depth;
    const bool merges = options.merge && depth - Kind::kLeafDepth >= kFirstTransposition;
    const bool many_small = depth <= perft_tuning::kDeepestSmallTree &&
                            roots.size() >= perft_tuning::kSmallTreesPerThread * thread_count();
    std::vector<typename Kind::Total> totals(roots.size());

    if (!many_small) {
      for (std::size_t root = 0; root < roots.size(); ++root) {
        const ProgressSpan span = ProgressSpan{}.part(root, root + 1, roots.size());
        totals[root] =
            merges ? walk_merged<Kind>(roots[root], depth, memory_, span, options.on_progress)
                   : walk_unmerged<Kind>(roots[root], depth, span, options.on_progress);
      }
    } else if (merges) {
      for_each_range_with_progress(
          roots.size(), 1, {}, options.on_progress, [&](std::size_t root, std::size_t /*end*/) {
            totals[root] = walk_merged<Kind>(roots[root], depth, memory_ / thread_count(), {},
                                             [](double /*share*/) {});
          });
    } else {
      walk_subtrees<Kind>(roots, depth, {}, options.on_progress,
                          [&](std::size_t root, const auto& results) {
                            for (const auto& result : results) Kind::add(totals[root++], result, 1);
                          });
    }
    return totals;
  }

  std::size_t memory_;
};

}  // namespace

std::unique_ptr<PerftEngine> make_perft_engine(std::size_t memory) {
  return std::make_unique<CpuPerftEngine>(memory);
}

}  // namespace gridmate::cpu
