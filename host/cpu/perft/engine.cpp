#include <cmath>
#include <mutex>

#include "core/perft/frontier_walk.hpp"
#include "host/cpu/engines.hpp"
#include "host/cpu/perft/frontier.hpp"
#include "host/cpu/perft/subtrees.hpp"
#include "host/cpu/perft/tuning.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::cpu {
namespace {

// What is counted: a Total for each root, to which each subtree adds its share.

struct NodeCount {
  using Total = Count;
  static constexpr int kLeafDepth = 2;
  static constexpr auto kSubtrees = count_subtrees;

  static Count nodes(Total total) { return total; }

  static void add(Total& total, std::uint64_t nodes, Count paths) {
    total = saturating_add(total, saturating_multiply(paths, nodes));
  }
};

struct MoveStatistics {
  using Total = Statistics<Count>;
  static constexpr int kLeafDepth = 1;
  static constexpr auto kSubtrees = classify_subtrees;

  static Count nodes(const Total& total) { return total[kNodes]; }

  static void add(Total& total, const Statistics<std::uint64_t>& counts, Count paths) {
    for (int i = 0; i < kStatisticCount; ++i) NodeCount::add(total[i], counts[i], paths);
  }
};

/// Spreads the trees of one call over the threads, in the way that suits their number and depth.
template <class Kind>
class Walk {
 public:
  using Total = typename Kind::Total;

  Walk(const PerftOptions& options, std::size_t memory) : options_(options), memory_(memory) {}

  std::vector<Total> count(std::span<const Board> roots) const {
    const bool merges = options_.merge && options_.depth - Kind::kLeafDepth >= kFirstTransposition;
    const bool many_small = options_.depth <= perft_tuning::kDeepestSmallTree &&
                            roots.size() >= perft_tuning::kSmallTreesPerThread * thread_count();
    if (many_small) return merges ? each_merged(roots) : each_unmerged(roots);

    std::vector<Total> totals(roots.size());
    for (std::size_t root = 0; root < roots.size(); ++root) {
      const ProgressSpan span = ProgressSpan{}.part(root, root + 1, roots.size());
      totals[root] = merges ? merged(Frontier(roots[root]), span)
                            : unmerged(roots[root], options_.depth, span);
    }
    return totals;
  }

  /// Whether merged() suits a forest, whose trees share positions from the first ply on.
  bool merges_forests() const { return options_.merge && options_.depth >= Kind::kLeafDepth; }

  Total merged(Frontier roots, ProgressSpan span) const {
    Total total{};
    std::mutex mutex;
    double share = span.begin;
    const Expander expander{.pulse = [&](double /*of_parents*/) {
      const std::scoped_lock lock(mutex);
      options_.on_progress(share, 0);
    }};
    walk_frontier(
        expander, std::move(roots), options_.depth - Kind::kLeafDepth, memory_, span,
        [&](const Frontier& frontier, ProgressSpan part) {
          const auto paths_to = [&](std::size_t node) { return frontier.paths[node].value(); };
          const std::span<const Board> boards(frontier.boards.data(), frontier.size());
          total = saturating_add(total, sum_subtrees(boards, paths_to, Kind::kLeafDepth, part));
          share = part.end;
        });
    return total;
  }

 private:
  /// About equal work in each task.
  static std::size_t grain(int depth) {
    const int above_leaves = depth - Kind::kLeafDepth;
    return above_leaves <= 0   ? perft_tuning::kLeafGrain
           : above_leaves == 1 ? perft_tuning::kLeafGrain / 32
                               : 1;
  }

  /// Sums `count_range(begin, end)` on all threads.
  template <class CountRange>
  Total sum(std::size_t size, std::size_t task_size, ProgressSpan span,
            const CountRange& count_range) const {
    std::mutex mutex;
    Total total{};
    std::size_t done = 0;
    for_each_range(size, task_size, [&](std::size_t begin, std::size_t end) {
      const Total part = count_range(begin, end);
      const std::scoped_lock lock(mutex);
      total = saturating_add(total, part);
      options_.on_progress(span.at(done += end - begin, size),
                           static_cast<double>(Kind::nodes(part)));
    });
    return total;
  }

  /// Sums the subtree of each board, `paths_to(index)` times.
  template <class Paths>
  Total sum_subtrees(std::span<const Board> boards, const Paths& paths_to, int depth,
                     ProgressSpan span) const {
    return sum(boards.size(), grain(depth), span, [&](std::size_t index, std::size_t end) {
      Total part{};
      for (const auto& subtree : Kind::kSubtrees(boards.subspan(index, end - index), depth)) {
        Kind::add(part, subtree, paths_to(index++));
      }
      return part;
    });
  }

  Total unmerged(const Board& root, int depth, ProgressSpan span) const {
    std::vector<Board> boards{root};
    const std::size_t enough = perft_tuning::kSubtreesPerThread * thread_count();
    for (; depth > Kind::kLeafDepth && boards.size() < enough; --depth) {
      std::vector<Board> children;
      for (const Board& board : boards) append_children(board, children);
      boards = std::move(children);
    }
    const auto once = [](std::size_t /*node*/) { return Count{1}; };
    if (depth <= perft_tuning::kDeepestSmallTree) return sum_subtrees(boards, once, depth, span);

    // A deeper subtree is split in its turn, or a thread would go for hours with no chance to stop.
    Total total{};
    for (std::size_t i = 0; i < boards.size(); ++i) {
      total = saturating_add(total, unmerged(boards[i], depth, span.part(i, i + 1, boards.size())));
    }
    return total;
  }

  std::vector<Total> each_merged(std::span<const Board> roots) const {
    std::vector<Total> totals(roots.size());
    const PerftOptions silent{.depth = options_.depth};
    const Walk one(silent, memory_ / thread_count());
    sum(roots.size(), 1, {}, [&](std::size_t root, std::size_t /*end*/) {
      return totals[root] = one.merged(Frontier(roots[root]), {});
    });
    return totals;
  }

  std::vector<Total> each_unmerged(std::span<const Board> roots) const {
    std::vector<Total> totals(roots.size());
    sum(roots.size(), grain(options_.depth), {}, [&](std::size_t root, std::size_t end) {
      Total part{};
      for (const auto& tree : Kind::kSubtrees(roots.subspan(root, end - root), options_.depth)) {
        Kind::add(totals[root++], tree, 1);
        Kind::add(part, tree, 1);
      }
      return part;
    });
    return totals;
  }

  const PerftOptions& options_;
  std::size_t memory_;
};

class CpuPerftEngine : public PerftEngine {
 public:
  explicit CpuPerftEngine(std::size_t memory) : memory_(memory) {}

  std::vector<Count> count(std::span<const Board> roots, const PerftOptions& options) override {
    return Walk<NodeCount>(options, memory_).count(roots);
  }

  std::vector<Statistics<Count>> statistics(std::span<const Board> roots,
                                            const PerftOptions& options) override {
    return Walk<MoveStatistics>(options, memory_).count(roots);
  }

  Count count_forest(const Forest& forest, const PerftOptions& options) override {
    const Walk<NodeCount> walk(options, memory_);
    return walk.merges_forests() ? walk.merged(Frontier(forest), {})
                                 : PerftEngine::count_forest(forest, options);
  }

  Statistics<Count> forest_statistics(const Forest& forest, const PerftOptions& options) override {
    const Walk<MoveStatistics> walk(options, memory_);
    return walk.merges_forests() ? walk.merged(Frontier(forest), {})
                                 : PerftEngine::forest_statistics(forest, options);
  }

  std::uint64_t count_unique(const Board& root, const PerftOptions& options) override {
    double done = 0;
    const Expander expander{.pulse = [&](double of_ply) {
      options.on_progress(std::lerp(done, done * kGrowthOfAPly, of_ply),
                          perft_tuning::kParentsPerPulse);
    }};
    const auto after_ply = [&](double share, double nodes) {
      options.on_progress(done = share, nodes);
    };
    return whole_frontier(expander, Frontier(root), options.depth, memory_, after_ply).size();
  }

 private:
  std::size_t memory_;
};

}  // namespace

std::unique_ptr<PerftEngine> make_perft_engine(std::size_t memory) {
  return std::make_unique<CpuPerftEngine>(memory);
}

}  // namespace gridmate::cpu
