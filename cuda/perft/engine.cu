#include <algorithm>
#include <chrono>
#include <utility>

#include "core/perft/frontier_walk.hpp"
#include "cuda/engines.cuh"
#include "cuda/perft/expander.cuh"
#include "cuda/perft/leaves.cuh"
#include "cuda/perft/tuning.cuh"

namespace gridmate::cuda {
namespace {

/// What is counted at the bottom of the tree.
struct LeafKind {
  int max_depth;
  std::size_t totals_per_root;
  decltype(&count_leaves) add_up;
};

constexpr LeafKind kNodeCount{2, 1, count_leaves};
constexpr LeafKind kStatistics{1, kStatisticCount, classify_leaves};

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
    Expander::load(stream_);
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
    const Expander expander(stream_, /*merge=*/true);
    const Frontier frontier = whole_frontier(expander, expander.plant({&root, 1}), options.depth,
                                             device_.memory, options.on_progress);
    stream_.wait();
    return frontier.size();
  }

 private:
  /// Takes the roots in slices that leave most of the memory to their trees. Gives the totals of
  /// each slice of a forest, or of each root if there are no `paths`.
  std::vector<Count> walk(const Forest& forest, const PerftOptions& options, const LeafKind& kind) {
    device_.select();
    const auto& [roots, paths] = forest;
    const std::size_t root_bytes =
        Frontier::kBytesPerNode + kind.totals_per_root * sizeof(SharedCount);
    const std::size_t slice = std::clamp<std::size_t>(device_.memory / 8 / root_bytes, 1,
                                                      perft_tuning::kMaxUnmergedNodes);
    std::vector<Count> totals;
    for (std::size_t first = 0; first < roots.size(); first += slice) {
      const std::size_t size = std::min(slice, roots.size() - first);
      const ProgressSpan span = ProgressSpan{}.part(first, first + size, roots.size());
      const Forest part{roots.subspan(first, size),
                        paths.empty() ? paths : paths.subspan(first, size)};
      for (const SharedCount& total : walk_slice(part, options, kind, span)) {
        totals.push_back(total.value());
      }
    }
    return totals;
  }

  Frontier plant(const Expander& expander, const Forest& forest) {
    const std::size_t size = forest.roots.size();
    staged_roots_.reserve(size);
    std::ranges::copy(forest.roots, staged_roots_.data());
    if (forest.paths.empty()) return expander.plant({staged_roots_.data(), size});
    staged_paths_.reserve(size);
    std::copy(forest.paths.begin(), forest.paths.end(), staged_paths_.data());
    return expander.plant({staged_roots_.data(), size}, {staged_paths_.data(), size});
  }

  std::span<const SharedCount> walk_slice(const Forest& forest, const PerftOptions& options,
                                          const LeafKind& kind, ProgressSpan span) {
    const bool as_one = !forest.paths.empty();
    const DeviceBuffer<SharedCount> totals(
        (as_one ? 1 : forest.roots.size()) * kind.totals_per_root, stream_);
    zero_async(totals.data(), totals.size(), stream_);
    staged_totals_.reserve(totals.size());

    const int leaf_depth = std::min(options.depth, kind.max_depth);
    const int plies = options.depth - leaf_depth;
    const Expander expander(stream_, options.merge && (as_one || plies >= kFirstTransposition));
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

    auto last_report = std::chrono::steady_clock::now();
    walk_frontier(
        expander, plant(expander, forest), plies,
        detail::what_is_left(device_.memory, totals.size() * sizeof(SharedCount)), span,
        [&](const Frontier& frontier, ProgressSpan part) {
          kind.add_up(frontier, leaf_depth, totals.data(), stream_);
          if (std::chrono::steady_clock::now() - last_report < perft_tuning::kReportInterval)
            return;
          fetch_totals(part.end);
          last_report = std::chrono::steady_clock::now();
        });
    fetch_totals(span.end);
    return {staged_totals_.data(), totals.size()};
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
