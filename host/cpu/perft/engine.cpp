#include <algorithm>
#include <atomic>
#include <deque>
#include <functional>
#include <mutex>

#include "core/perft/distinct.hpp"
#include "core/perft/frontier_walk.hpp"
#include "host/cpu/backend.hpp"
#include "host/cpu/perft/child_set.hpp"
#include "host/cpu/perft/distinct_counter.hpp"
#include "host/cpu/perft/last_plies.hpp"
#include "host/cpu/perft/tuning.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::cpu {
namespace {

/// Hears the first parent that no thread has taken yet, from one thread at a time. Returns
/// whether to go on, or throws.
using Pulse = std::function<bool(std::size_t next_parent)>;

/// Gives runs of the parents from `first` on to a `new_worker()` for each thread. A run ends with a
/// group, unless that has more than `most_parents`. Returns the first parent that was left.
template <class NewWorker>
std::size_t share_out(const Frontier& parents, std::size_t first, std::size_t most_parents,
                      const Pulse& pulse, const NewWorker& new_worker) {
  const std::size_t grain = std::min(
      {perft_tuning::kParentsATask, parents.size() / thread_count() / 4 + 1, most_parents});
  std::mutex mutex;
  std::size_t next = first;
  bool stopped = false;
  const auto take_parents = [&] {
    const std::scoped_lock lock(mutex);
    const std::size_t begin = next;
    if (stopped || begin == parents.size()) return std::pair(begin, begin);
    stopped = true;  // for the other threads, if this throws
    if (begin > first && !pulse(begin)) return std::pair(begin, begin);
    stopped = false;
    next = parents.end_of_group(std::min(begin + grain, parents.size()) - 1,
                                begin + grain + most_parents);
    return std::pair(begin, next);
  };
  for_each_range(thread_count(), 1, [&](std::size_t /*thread*/, std::size_t /*end*/) {
    auto worker = new_worker();
    for (auto range = take_parents(); range.first < range.second; range = take_parents())
      worker.add_children(parents, range.first, range.second);
    worker.flush();
  });
  return next;
}

/// Makes the children of frontiers on all threads. It is the Expander of a FrontierWalk.
class Expander {
 public:
  /// Each node gets `figures` totals, which takes merging. `memory` is for the threads' child sets.
  /// `on_work` is called now and then, and may throw.
  Expander(bool merge, std::size_t figures, std::size_t memory, std::function<void()> on_work)
      : merge_(merge), figures_(figures), memory_(memory), on_work_(std::move(on_work)) {}

  bool merges() const { return merge_; }
  bool carries_up() const { return figures_ > 0; }
  std::size_t bytes_per_node() const { return Frontier::bytes_per_node(figures_); }

  static void carry_up(const Frontier& children, const Frontier& parents) {
    children.carry_totals_to(parents);
  }

  static std::vector<Board> sample(const Frontier& frontier, std::size_t size) {
    std::vector<Board> boards(std::min(size, frontier.size()));
    for (std::size_t i = 0; i < boards.size(); ++i)
      boards[i] = frontier[i * frontier.size() / boards.size()].board;
    return boards;
  }

  Frontier expand(const Frontier& parents, std::size_t& next_parent, std::size_t capacity,
                  const SliceFilter& slice_filter) const {
    capacity = std::min(capacity, merge_ ? Frontier::kMostNodes
                                         : perft_tuning::kUnmergedNodesAThread * thread_count());
    std::mutex mutex;
    const std::size_t expected =
        std::min(capacity, parents.size() * perft_tuning::kMostChildrenOfAParent) / thread_count();
    std::deque<NodeBlocks> parts;
    std::atomic<std::size_t> bytes = 0;
    const auto new_taker = [&]() -> ChildSet::Take {
      const std::scoped_lock lock(mutex);
      return [&, &part = parts.emplace_back(expected)](const Children& children) {
        bytes += children.nodes.size() * bytes_per_node() + children.links.size_bytes();
        part.append(children.nodes, children.links);
      };
    };
    next_parent = stream(parents, next_parent, slice_filter, new_taker, [&](std::size_t /*next*/) {
      on_work_();
      return bytes < capacity * bytes_per_node();
    });
    return {std::move(parts), figures_};
  }

  /// Hands the children of the parents from `first` on to a `new_taker()` for each thread, and
  /// keeps none. Returns the first parent that was left.
  std::size_t stream(const Frontier& parents, std::size_t first, const SliceFilter& slice_filter,
                     const std::function<ChildSet::Take()>& new_taker, const Pulse& pulse) const {
    const std::size_t capacity =
        std::min({memory_ / thread_count() / ChildSet::bytes_per_node(carries_up()),
                  merge_ ? perft_tuning::kMostChildSetNodes : 2 * perft_tuning::kChildSetNodes,
                  2 * (parents.size() * perft_tuning::kMostChildrenOfAParent + kMaxMoves)});
    return share_out(parents, first, capacity / perft_tuning::kFewChildrenOfAParent + 1, pulse,
                     [&] { return ChildSet(capacity, merge_, slice_filter, new_taker()); });
  }

  /// Adds the distinct children of a walk's last frontier to `set`.
  void run_pass(const Frontier& parents, const RestOfWalk& end, const DistinctPass& distinct_pass,
                PositionSet& set, const Pulse& pulse) const {
    // A quarter is for the boards of a group.
    const std::size_t memory =
        std::min(memory_ / thread_count(),
                 parents.size() * perft_tuning::kMostChildrenOfAParent * Armies::kBytesPerArmy * 4);
    const std::size_t most_parents =
        std::min(memory / 4 / sizeof(Board) + 1, perft_tuning::kMostChildSetNodes);
    share_out(parents, 0, most_parents, pulse,
              [&] { return DistinctCounter(distinct_pass, end, memory / 4 * 3, set); });
  }

 private:
  bool merge_;
  std::size_t figures_;
  std::size_t memory_;
  std::function<void()> on_work_;
};

// What is counted.

struct NodeCount {
  using Total = Count;
  static constexpr std::size_t kFigures = 1;
  static constexpr auto kLeaves = count_leaves;
  static constexpr auto kSubtrees = count_subtrees;

  static Count nodes(Total total) { return total; }
  static Total widen(std::uint64_t nodes) { return nodes; }
  static Total widen(std::span<const Count> figures) { return figures[kNodes]; }
};

struct MoveStatistics {
  using Total = Statistics<Count>;
  static constexpr std::size_t kFigures = kStatisticCount;
  static constexpr auto kLeaves = classify_leaves;
  static constexpr auto kSubtrees = classify_subtrees;

  static Count nodes(const Total& total) { return total[kNodes]; }

  static Total widen(const auto& figures) {
    Total total;
    std::ranges::copy(figures, total.begin());
    return total;
  }
};

using Walk = FrontierWalk<Expander, Frontier>;

Walk::Held plant(const auto&... roots) { return std::make_shared<const Frontier>(roots...); }

/// What becomes of the last ply of a walk, which is never stored.
struct LastPly {
  std::function<void(const Expander&, const Frontier& parents, const RestOfWalk& end, const Pulse&)>
      make;
  std::function<bool()> wants_more = [] { return true; };
  std::atomic<double> nodes = 0;  ///< counted since the last report
};

/// Returns the fill of the walk, or nothing as soon as no more is wanted.
std::optional<double> walk_to(LastPly& last_ply, Walk::Held roots, RestOfWalk leg,
                              const PerftOptions& options) {
  struct Enough {};
  double share = leg.span.begin;
  const auto report = [&] { options.on_progress(share, last_ply.nodes.exchange(0)); };
  const std::size_t for_child_sets = leg.memory / perft_tuning::kChildSetShareIsOneIn;
  const Expander expander(options.merge, roots->figures(), for_child_sets, report);

  const auto finish = [&](const Frontier& parents, const RestOfWalk& end) {
    last_ply.make(expander, parents, end, [&](std::size_t next) {
      share = end.span.at(next, parents.size());
      report();
      return last_ply.wants_more();
    });
    if (!last_ply.wants_more()) throw Enough{};
    share = end.span.end;
    report();
  };
  --leg.plies;
  leg.memory -= for_child_sets;
  try {
    return Walk(expander, finish).run(std::move(roots), leg);
  } catch (const Enough&) {
    return std::nullopt;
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
    if (walks_together(roots.size(), options_)) {
      count_together(roots, totals);
    } else if (plies() < kFirstTransposition) {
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
        on_this_thread([&] { totals[root] = one.walk(plant(roots[root]), {}); });
      });
    } else {
      for (std::size_t root = 0; root < roots.size(); ++root)
        totals[root] = walk(plant(roots[root]), ProgressSpan{}.part(root, root + 1, roots.size()));
    }
    return totals;
  }

  bool can_walk() const { return plies() > 0; }

  Total walk(Walk::Held roots, ProgressSpan span) const {
    Total total{};
    std::mutex mutex;
    LastPly last_ply;
    last_ply.make = [&](const Expander& expander, const Frontier& parents, const RestOfWalk& end,
                        const Pulse& pulse) {
      const ChildSet::Take take = [&](const Children& children) {
        const Total part = Kind::kLeaves(children, parents);
        last_ply.nodes += static_cast<double>(Kind::nodes(part));
        const std::scoped_lock lock(mutex);
        total = saturating_add(total, part);
      };
      expander.stream(
          parents, 0, end.filter(-1), [&] { return ChildSet::Take(take); }, pulse);
    };
    RestOfWalk leg{.plies = plies(), .slice = options_.slice, .memory = memory_, .span = span};
    if (!leg.slice.is_whole())
      leg.slice_beyond = slice_ply(options_.depth, Kind::kFigures > 1) - (plies() - 1);
    walk_to(last_ply, std::move(roots), leg, options_);
    return total;
  }

 private:
  int plies() const { return options_.depth - kCountedPlies; }

  /// The roots go in batches that leave most of the memory to their trees.
  void count_together(std::span<const Board> roots, std::span<Total> totals) const {
    const std::size_t batch = memory_ / 8 / Frontier::bytes_per_node(Kind::kFigures) + 1;
    const std::vector<Count> once(std::min(batch, roots.size()), 1);
    for (std::size_t first = 0; first < roots.size(); first += batch) {
      const std::size_t size = std::min(batch, roots.size() - first);
      const Walk::Held frontier = plant(Forest{roots.subspan(first, size), once}, Kind::kFigures);
      walk(frontier, ProgressSpan{}.part(first, first + size, roots.size()));
      for (std::size_t root = 0; root < size; ++root)
        totals[first + root] = Kind::widen(frontier->totals_at(root));
    }
  }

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
    return trees.can_walk() ? trees.walk(plant(forest), {})
                            : PerftEngine::count_forest(forest, options);
  }

  Statistics<Count> forest_statistics(const Forest& forest, const PerftOptions& options) override {
    const Trees<MoveStatistics> trees(options, memory_);
    return trees.can_walk() ? trees.walk(plant(forest), {})
                            : PerftEngine::forest_statistics(forest, options);
  }

  std::uint64_t count_unique(const Board& root, const PerftOptions& options) override {
    const auto run_pass = [&](const RestOfWalk& leg,
                              const DistinctPass& distinct_pass) -> std::optional<PassResult> {
      PositionSet set(distinct_pass.capacity);
      LastPly last_ply{.make =
                           [&](const Expander& expander, const Frontier& parents,
                               const RestOfWalk& end, const Pulse& pulse) {
                             expander.run_pass(parents, end, distinct_pass, set, pulse);
                           },
                       .wants_more = [&] { return !set.has_overflowed(); }};
      const std::optional<double> fill =
          walk_to(last_ply, plant(root), leg, {.on_progress = options.on_progress});
      if (!fill) return std::nullopt;
      return distinct_pass.result(set.positions(), set.kept(), *fill);
    };
    return count_distinct(root, options, memory_, run_pass);
  }

 private:
  std::size_t memory_;
};

}  // namespace

std::unique_ptr<PerftEngine> make_perft_engine(std::size_t memory) {
  return std::make_unique<CpuPerftEngine>(memory);
}

}  // namespace gridmate::cpu
