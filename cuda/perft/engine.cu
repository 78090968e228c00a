#include <algorithm>
#include <chrono>
#include <utility>

#include "core/perft/distinct.hpp"
#include "core/perft/frontier_walk.hpp"
#include "cuda/engines.cuh"
#include "cuda/perft/expander.cuh"
#include "cuda/perft/leaves.cuh"
#include "cuda/perft/position_set.cuh"
#include "cuda/perft/sort.cuh"
#include "cuda/perft/tuning.cuh"

namespace gridmate::cuda {
namespace {

/// What is counted at the bottom of the tree.
struct LeafKind {
  int max_depth;
  std::size_t totals_per_root;
  decltype(&count_leaves) add_up;
};

constexpr LeafKind kNodeCount{kCountedPlies, 1, count_leaves};
constexpr LeafKind kStatistics{kClassifiedPlies, kStatisticCount, classify_leaves};

std::vector<Statistics<Count>> as_statistics(const std::vector<Count>& totals) {
  std::vector<Statistics<Count>> rows(totals.size() / kStatisticCount);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::copy_n(&totals[row * kStatisticCount], kStatisticCount, rows[row].begin());
  }
  return rows;
}

template <class Total>
Total sum_of(const std::vector<Total>& totals) {
  Total sum{};
  for (const Total& total : totals) sum = saturating_add(sum, total);
  return sum;
}

class CudaPerftEngine : public PerftEngine {
 public:
  explicit CudaPerftEngine(const Device& device) : device_(device), stream_(device) {
    ChildSets::load(stream_);
    load_leaf_kernels(stream_);
  }

  std::vector<Count> count(std::span<const Board> roots, const PerftOptions& options) override {
    return walk({roots, {}}, options, kNodeCount);
  }

  std::vector<Statistics<Count>> statistics(std::span<const Board> roots,
                                            const PerftOptions& options) override {
    return as_statistics(walk({roots, {}}, options, kStatistics));
  }

  Count count_forest(const Forest& forest, const PerftOptions& options) override {
    return sum_of(walk(forest, options, kNodeCount));
  }

  Statistics<Count> forest_statistics(const Forest& forest, const PerftOptions& options) override {
    return sum_of(as_statistics(walk(forest, options, kStatistics)));
  }

  std::uint64_t count_unique(const Board& root, const PerftOptions& options) override {
    device_.select();
    return count_distinct(
        root, options, device_.memory, [&](const RestOfWalk& leg, std::size_t capacity) {
          PositionSet set(capacity, leg.slice, stream_);
          const bool fits = walk_to_child_sets(
              plant({&root, 1}, {}, stream_), leg, /*merge=*/true, sizeof(AlignedBoard),
              [&](const ChildSetView& child_set) { return set.add(child_set); },
              [&](double share) { options.on_progress(share, 0); });
          return fits ? std::optional<std::uint64_t>(set.size()) : std::nullopt;
        });
  }

 private:
  /// Takes the roots in batches that leave most of the memory to their trees. Gives the totals of
  /// each batch of a forest, or of each root if there are no `paths`.
  std::vector<Count> walk(const Forest& forest, const PerftOptions& options, const LeafKind& kind) {
    device_.select();
    const auto& [roots, paths] = forest;
    std::vector<Count> totals;
    if (options.depth == 0) {
      totals.resize(roots.size() * kind.totals_per_root);
      for (std::size_t root = 0; root < roots.size(); ++root)
        totals[root * kind.totals_per_root] = paths.empty() ? 1 : paths[root];
      return totals;
    }
    const std::size_t root_bytes =
        Frontier::kBytesPerNode + kind.totals_per_root * sizeof(SharedCount);
    const std::size_t batch = std::clamp<std::size_t>(device_.memory / 8 / root_bytes, 1,
                                                      perft_tuning::kMaxUnmergedNodes);
    for (std::size_t first = 0; first < roots.size(); first += batch) {
      const std::size_t size = std::min(batch, roots.size() - first);
      const ProgressSpan span = ProgressSpan{}.part(first, first + size, roots.size());
      const Forest part{roots.subspan(first, size),
                        paths.empty() ? paths : paths.subspan(first, size)};
      for (const SharedCount& total : walk_batch(part, options, kind, span)) {
        totals.push_back(total.value());
      }
    }
    return totals;
  }

  Frontier upload(const Forest& forest) {
    staged_roots_.reserve(forest.roots.size());
    std::ranges::copy(forest.roots, staged_roots_.data());
    staged_paths_.reserve(forest.paths.size());
    std::copy(forest.paths.begin(), forest.paths.end(), staged_paths_.data());
    return plant({staged_roots_.data(), forest.roots.size()},
                 {staged_paths_.data(), forest.paths.size()}, stream_);
  }

  std::span<const SharedCount> walk_batch(const Forest& forest, const PerftOptions& options,
                                          const LeafKind& kind, ProgressSpan span) {
    const bool as_one = !forest.paths.empty();
    const DeviceBuffer<SharedCount> totals(
        (as_one ? 1 : forest.roots.size()) * kind.totals_per_root, stream_);
    zero_async(totals.data(), totals.size(), stream_);
    staged_totals_.reserve(totals.size());

    double nodes_reported = 0;
    const auto fetch_totals = [&](double share) {
      copy_async(staged_totals_.data(), totals.data(), totals.size(), stream_);
      stream_.wait();
      double nodes = 0;
      for (std::size_t i = 0; i < totals.size(); i += kind.totals_per_root) {
        nodes += static_cast<double>(staged_totals_[i].value());
      }
      options.on_progress(share, nodes - std::exchange(nodes_reported, nodes));
    };
    const int leaf_depth = std::min(options.depth, kind.max_depth);
    const auto add_up = [&](const ChildSetView& child_set) {
      kind.add_up(child_set, leaf_depth, totals.data(), stream_);
      return true;
    };

    Frontier roots = upload(forest);
    const RestOfWalk leg{
        .plies = options.depth - leaf_depth,
        .slice = options.slice,
        .memory = what_is_left(device_.memory, totals.size() * sizeof(SharedCount)),
        .span = span};
    if (leg.plies == 0) {
      const FrontierView view = roots.view();
      add_up({.parents = view, .parent_count = view.size, .size = view.size});
    } else {
      const bool merge = options.merge && (as_one || leg.plies >= kFirstTransposition);
      if (merge && as_one) order_by_group_key(roots, stream_);
      walk_to_child_sets(std::move(roots), leg, merge, kind.totals_per_root * sizeof(std::uint32_t),
                         add_up, fetch_totals);
    }
    fetch_totals(span.end);
    return {staged_totals_.data(), totals.size()};
  }

  /// Walks all plies of `leg` but the last, whose child sets go to `take`, which may use
  /// `taken_bytes` for each seed. If that returns false, so does this, at once.
  bool walk_to_child_sets(Frontier roots, RestOfWalk leg, bool merge, std::size_t taken_bytes,
                          const std::function<bool(const ChildSetView&)>& take,
                          const std::function<void(double share)>& report) {
    struct Enough {};
    double share = leg.span.begin;
    auto last_report = std::chrono::steady_clock::now();
    const auto report_now_and_then = [&] {
      if (std::chrono::steady_clock::now() - last_report < perft_tuning::kReportInterval) return;
      report(share);
      last_report = std::chrono::steady_clock::now();
    };
    const std::size_t seed_bytes = ChildSet::kBytesPerSeed + taken_bytes;
    const std::size_t most_seeds =
        std::clamp<std::size_t>(leg.memory / perft_tuning::kBroodShareIsOneIn / seed_bytes,
                                kMaxMoves, perft_tuning::kMostBroodSeeds);
    const SliceFilter last_slice_filter(leg.slice, leg.slice_beyond - 1);
    const auto finish = [&](const Frontier& parents, ProgressSpan span) {
      ChildSets child_sets(parents, 0, last_slice_filter,
                           merge ? Merging::kAcrossTrees : Merging::kNone, most_seeds, stream_);
      while (!child_sets.at_end()) {
        if (!take(child_sets.next().view)) throw Enough{};
        share = span.at(child_sets.next_parent(), parents.size());
        report_now_and_then();
      }
    };
    --leg.plies;
    leg.memory = what_is_left(leg.memory, most_seeds * seed_bytes);
    const Expander expander(stream_, merge, most_seeds, report_now_and_then);
    try {
      FrontierWalk<Expander, Frontier>(expander, finish).run(std::move(roots), leg);
    } catch (const Enough&) {
      return false;
    }
    return true;
  }

  Device device_;
  Stream stream_;
  PinnedBuffer<Board> staged_roots_;
  PinnedBuffer<SharedCount> staged_paths_;
  PinnedBuffer<SharedCount> staged_totals_;
};

}  // namespace

std::unique_ptr<PerftEngine> make_perft_engine(const Device& device) {
  return std::make_unique<CudaPerftEngine>(device);
}

}  // namespace gridmate::cuda
