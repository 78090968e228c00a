#include <mutex>

#include "core/perft/distinct.hpp"
#include "core/perft/frontier_walk.hpp"
#include "host/cpu/backend.hpp"
#include "host/cpu/perft/expander.hpp"
#include "host/cpu/perft/last_plies.hpp"
#include "host/cpu/perft/position_set.hpp"
#include "host/cpu/perft/tuning.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::cpu {
namespace {

// What is counted, and how many plies of it are never stored.

struct NodeCount {
  using Total = Count;
  static constexpr int kLeafDepth = kCountedPlies;
  static constexpr auto kLeaves = count_leaves;
  static constexpr auto kSubtrees = count_subtrees;

  static Count nodes(Total total) { return total; }
  static Total widen(std::uint64_t nodes) { return nodes; }
};

struct MoveStatistics {
  using Total = Statistics<Count>;
  static constexpr int kLeafDepth = kClassifiedPlies;
  static constexpr auto kLeaves = classify_leaves;
  static constexpr auto kSubtrees = classify_subtrees;

  static Count nodes(const Total& total) { return total[kNodes]; }

  static Total widen(const Statistics<std::uint64_t>& counts) {
    Total total;
    std::ranges::copy(counts, total.begin());
    return total;
  }
};

/// Walks all plies of `leg` but the last, whose child sets go to `take` on any thread. That returns
/// the nodes that it has counted. The walk ends early once `wants_more()` is false.
template <class Take, class WantsMore>
void walk_to_child_sets(Frontier roots, RestOfWalk leg, const PerftOptions& options,
                        const Take& take, const WantsMore& wants_more) {
  struct Enough {};
  double share = leg.span.begin;
  std::atomic<double> nodes = 0;
  const auto report = [&] { options.on_progress(share, nodes.exchange(0)); };
  const std::size_t for_child_sets = leg.memory / perft_tuning::kBroodShareIsOneIn;
  const Expander expander(options.merge, for_child_sets, report);

  const SliceFilter last_slice_filter(leg.slice, leg.slice_beyond - 1);
  const auto new_taker = [&]() -> ChildSet::Take {
    return [&](auto children, auto ends) { nodes += take(children, ends); };
  };
  const auto finish = [&](const Frontier& parents, ProgressSpan span) {
    expander.stream(parents, 0, last_slice_filter, new_taker, [&](std::size_t next) {
      share = span.at(next, parents.size());
      report();
      return wants_more();
    });
    if (!wants_more()) throw Enough{};
    share = span.end;
    report();
  };
  --leg.plies;
  leg.memory -= for_child_sets;
  try {
    FrontierWalk<Expander, Frontier>(expander, finish).run(std::move(roots), leg);
  } catch (const Enough&) {
    return;
  }
}

/// Spreads the trees of one call over the threads, in the way that suits their number and depth.
template <class Kind>
class Trees {
 public:
  using Total = typename Kind::Total;

  Trees(const PerftOptions& options, std::size_t memory) : options_(options), memory_(memory) {}

  std::vector<Total> count(std::span<const Board> roots) const {
    std::vector<Total> totals(roots.size());
    if (plies() < kFirstTransposition) {
      const std::size_t grain = plies() <= 0   ? perft_tuning::kLeafGrain
                                : plies() == 1 ? perft_tuning::kLeafGrain / 32
                                               : 1;
      in_parallel(totals, grain, [&](std::size_t root, std::size_t end) {
        for (const auto& tree : Kind::kSubtrees(roots.subspan(root, end - root), options_.depth))
          totals[root++] = Kind::widen(tree);
      });
    } else if (options_.depth <= perft_tuning::kDeepestSmallTree &&
               roots.size() >= perft_tuning::kSmallTreesPerThread * thread_count()) {
      const PerftOptions silent{.depth = options_.depth, .merge = options_.merge};
      const Trees one(silent, memory_ / thread_count());
      in_parallel(totals, 1, [&](std::size_t root, std::size_t /*end*/) {
        on_this_thread([&] { totals[root] = one.walk(Frontier(roots[root]), {}); });
      });
    } else {
      for (std::size_t root = 0; root < roots.size(); ++root)
        totals[root] =
            walk(Frontier(roots[root]), ProgressSpan{}.part(root, root + 1, roots.size()));
    }
    return totals;
  }

  bool can_walk() const { return plies() > 0; }

  Total walk(Frontier roots, ProgressSpan span) const {
    Total total{};
    std::mutex mutex;
    const auto take = [&](std::span<const Node> children, std::span<const std::size_t> ends) {
      const Total part = Kind::kLeaves(children, ends);
      const std::scoped_lock lock(mutex);
      total = saturating_add(total, part);
      return static_cast<double>(Kind::nodes(part));
    };
    const RestOfWalk leg{
        .plies = plies(), .slice = options_.slice, .memory = memory_, .span = span};
    walk_to_child_sets(std::move(roots), leg, options_, take, [] { return true; });
    return total;
  }

 private:
  int plies() const { return options_.depth - Kind::kLeafDepth; }

  /// `count_range(begin, end)` fills those of `totals`.
  template <class CountRange>
  void in_parallel(std::span<const Total> totals, std::size_t grain,
                   const CountRange& count_range) const {
    std::mutex mutex;
    std::size_t done = 0;
    for_each_range(totals.size(), grain, [&](std::size_t begin, std::size_t end) {
      count_range(begin, end);
      Count nodes = 0;
      for (std::size_t i = begin; i < end; ++i) nodes += Kind::nodes(totals[i]);
      const std::scoped_lock lock(mutex);
      options_.on_progress(ProgressSpan{}.at(done += end - begin, totals.size()),
                           static_cast<double>(nodes));
    });
  }

  const PerftOptions& options_;
  std::size_t memory_;
};

class CpuPerftEngine : public PerftEngine {
 public:
  explicit CpuPerftEngine(std::size_t memory) : memory_(memory) {}

  std::vector<Count> count(std::span<const Board> roots, const PerftOptions& options) override {
    return Trees<NodeCount>(options, memory_).count(roots);
  }

  std::vector<Statistics<Count>> statistics(std::span<const Board> roots,
                                            const PerftOptions& options) override {
    return Trees<MoveStatistics>(options, memory_).count(roots);
  }

  Count count_forest(const Forest& forest, const PerftOptions& options) override {
    const Trees<NodeCount> trees(options, memory_);
    return trees.can_walk() ? trees.walk(Frontier(forest), {})
                            : PerftEngine::count_forest(forest, options);
  }

  Statistics<Count> forest_statistics(const Forest& forest, const PerftOptions& options) override {
    const Trees<MoveStatistics> trees(options, memory_);
    return trees.can_walk() ? trees.walk(Frontier(forest), {})
                            : PerftEngine::forest_statistics(forest, options);
  }

  std::uint64_t count_unique(const Board& root, const PerftOptions& options) override {
    return count_distinct(root, options, memory_, [&](RestOfWalk leg, std::size_t capacity) {
      PositionSet set(capacity, leg.slice);
      const auto take = [&](std::span<const Node> parents, std::span<const std::size_t> /*ends*/) {
        set.add_children(parents);
        return static_cast<double>(parents.size());
      };
      // The set plays the last ply itself.
      --leg.plies;
      ++leg.slice_beyond;
      if (leg.plies == 0) {
        set.add_children(std::array{Node{root}});
      } else {
        walk_to_child_sets(Frontier(root), leg, options, take,
                           [&] { return !set.has_overflowed(); });
      }
      return set.has_overflowed() ? std::nullopt : std::optional<std::uint64_t>(set.size());
    });
  }

 private:
  std::size_t memory_;
};

}  // namespace

std::unique_ptr<PerftEngine> make_perft_engine(std::size_t memory) {
  return std::make_unique<CpuPerftEngine>(memory);
}

}  // namespace gridmate::cpu
