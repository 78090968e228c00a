#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "core/perft/distinct.hpp"
#include "core/perft/frontier_walk.hpp"
#include "cuda/attack_tables.cuh"
#include "cuda/engines.cuh"
#include "cuda/perft/child_set.cuh"
#include "cuda/perft/expander.cuh"
#include "cuda/perft/position_set.cuh"
#include "cuda/perft/tuning.cuh"

namespace gridmate::cuda {
namespace {

/// What becomes of the last ply of a walk, which is never stored.
struct LastPly {
  /// `is_portion`: see RestOfWalk.
  std::function<void(const ChildSet& child_set, bool is_portion, const Stream& stream)> take;
  std::size_t bytes_per_seed = 0;  ///< that take() needs

  /// Asked now and then, when all that was taken comes first in the main stream.
  std::function<bool()> wants_more = [] { return true; };
};

/// Walks frontiers on a device.
struct DeviceWalk {
  const Stream& stream;

  /// Child sets of the last ply go to the two streams in turn, so that one is made while the other
  /// is counted. They may be the same stream.
  const Stream& second_stream;

  bool merge = true;
  std::size_t figures = 0;  ///< the totals of each node, if they are carried up
  std::function<void(double share)> report;

  /// Returns the fill of the walk, or nothing as soon as no more is wanted.
  std::optional<double> run(std::shared_ptr<const Frontier> roots, RestOfWalk leg,
                            const LastPly& last_ply) const {
    struct Enough {};
    double share = leg.span.begin;
    auto last_report = std::chrono::steady_clock::now();
    const auto report_now_and_then = [&] {
      if (std::chrono::steady_clock::now() - last_report < perft_tuning::kReportInterval) return;
      report(share);
      last_report = std::chrono::steady_clock::now();
    };
    const auto seed_bytes = [](std::size_t sets, std::size_t more) {
      return SetPlan::kBytesPerSeed + sets * (ChildSet::kBytesPerSeed + more);
    };
    const std::size_t last_seed_bytes =
        seed_bytes(&stream == &second_stream ? 1 : 2, last_ply.bytes_per_seed);
    const std::size_t for_child_sets = std::min(leg.memory / perft_tuning::kChildSetShareIsOneIn,
                                                perft_tuning::kMostSeeds * last_seed_bytes);

    const auto finish = [&](const Frontier& parents, const RestOfWalk& end) {
      ChildSets child_sets(parents, 0, end.filter(-1),
                           merge ? Merging::kAcrossTrees : Merging::kNone,
                           for_child_sets / last_seed_bytes);
      while (!child_sets.at_end()) {
        child_sets.set_plan(stream);
        take_planned(child_sets, last_ply, end.is_portion);
        if (!last_ply.wants_more()) throw Enough{};
        share = end.span.at(child_sets.next_parent(), parents.size());
        report_now_and_then();
      }
    };
    --leg.plies;
    leg.memory -= for_child_sets;
    const Expander expander(stream, merge, figures,
                            for_child_sets / seed_bytes(1, sizeof(std::uint32_t)),
                            report_now_and_then);
    try {
      return FrontierWalk<Expander, Frontier>(expander, finish).run(std::move(roots), leg);
    } catch (const Enough&) {
      return std::nullopt;
    }
  }

  /// Starts all child sets of a set plan, which the host has waited for, without waiting again.
  void take_planned(ChildSets& child_sets, const LastPly& last_ply, bool is_portion) const {
    try {
      for (bool is_second = false; !child_sets.needs_set_plan(); is_second = !is_second) {
        const Stream& in_turn = is_second ? second_stream : stream;
        last_ply.take(child_sets.next(in_turn), is_portion, in_turn);
      }
      stream.follow(second_stream);
    } catch (...) {
      cudaStreamSynchronize(second_stream);  // it reads what the main stream is about to free
      throw;
    }
  }
};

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
  explicit CudaPerftEngine(const Device& device)
      : device_(device), stream_(device), second_stream_(device) {
    upload_attack_tables(stream_);
  }

  std::vector<Count> count(std::span<const Board> roots, const PerftOptions& options) override {
    return walk({roots, {}}, options, kNodeCount);
  }

  std::vector<Statistics<Count>> statistics(std::span<const Board> roots,
                                            const PerftOptions& options) override {
    return as_statistics(walk({roots, {}}, options, kMoveStatistics));
  }

  Count count_forest(const Forest& forest, const PerftOptions& options) override {
    return sum_of(walk(forest, options, kNodeCount));
  }

  Statistics<Count> forest_statistics(const Forest& forest, const PerftOptions& options) override {
    return sum_of(as_statistics(walk(forest, options, kMoveStatistics)));
  }

  std::uint64_t count_unique(const Board& root, const PerftOptions& options) override {
    device_.select();
    return in_less_memory_if_need_be([&] {
      return count_distinct(root, options, device_.memory,
                            [&](const RestOfWalk& leg, const DistinctPass& distinct_pass) {
                              return run_pass(root, options, leg, distinct_pass);
                            });
    });
  }

 private:
  /// Another program may have taken memory that was free when this one began. The work then starts
  /// again, and it and all later work plan for half of what there was.
  template <class Work>
  std::invoke_result_t<Work> in_less_memory_if_need_be(const Work& work) {
    for (;;) {
      try {
        return work();
      } catch (const OutOfMemory&) {
        if (device_.memory <= perft_tuning::kLeastMemory) throw;
      }
      second_stream_.wait();
      stream_.wait();
      check(device_.pool->trim(), "giving back memory");
      std::size_t free = 0;
      std::size_t total = 0;
      check(cudaMemGetInfo(&free, &total), "measuring its memory");
      device_.memory = std::min(device_.memory, free) / 2;
    }
  }

  std::optional<PassResult> run_pass(const Board& root, const PerftOptions& options,
                                     const RestOfWalk& leg, const DistinctPass& distinct_pass) {
    PositionSet set(distinct_pass, stream_);
    const LastPly last_ply{
        .take =
            [&](const ChildSet& child_set, bool is_portion, const Stream& /*stream*/) {
              set.add(child_set.view, child_set.has_whole_groups && !is_portion);
            },
        .wants_more = [&] { return set.sizes().kept <= distinct_pass.capacity; }};
    const DeviceWalk walk{.stream = stream_,
                          .second_stream = stream_,  // the set takes one child set at a time
                          .report = [&](double share) { options.on_progress(share, 0); }};
    const std::optional<double> fill =
        walk.run(std::make_shared<const Frontier>(upload({{&root, 1}, {}})), leg, last_ply);
    if (!fill) return std::nullopt;
    const SetSizes sizes = set.sizes();
    return distinct_pass.result(sizes.kept + sizes.met_once, sizes.kept, *fill);
  }

  /// Takes the roots in batches that leave most of the memory to their trees. Gives the totals of
  /// each batch of a forest, or of each root if there are no `paths`.
  std::vector<Count> walk(const Forest& forest, const PerftOptions& options, const LeafKind& kind) {
    device_.select();
    const std::span<const Board> roots = forest.roots;
    const std::span<const Count> paths = forest.paths;
    std::vector<Count> totals;
    if (options.depth == 0) {
      totals.resize(roots.size() * kind.figures);
      for (std::size_t root = 0; root < roots.size(); ++root)
        totals[root * kind.figures] = paths.empty() ? 1 : paths[root];
      return totals;
    }
    const std::size_t root_bytes = Frontier::kBytesPerNode + kind.figures * sizeof(SharedCount);
    for (std::size_t first = 0; first < roots.size();) {
      double nodes_reported = 0;
      first += in_less_memory_if_need_be([&] {
        const std::size_t size = std::min({device_.memory / 8 / root_bytes + 1,
                                           perft_tuning::kMaxUnmergedNodes, roots.size() - first});
        const Forest batch{roots.subspan(first, size),
                           paths.empty() ? paths : paths.subspan(first, size)};
        const ProgressSpan span = ProgressSpan{}.part(first, first + size, roots.size());
        for (const SharedCount& total : walk_batch(batch, options, kind, span, nodes_reported))
          totals.push_back(total.value());
        return size;
      });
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

  std::span<const SharedCount> download(const SharedCount* totals, std::size_t size) {
    staged_totals_.reserve(size);
    copy_async(staged_totals_.data(), totals, size, stream_);
    stream_.wait();
    return {staged_totals_.data(), size};
  }

  std::span<const SharedCount> walk_batch(Forest forest, const PerftOptions& options,
                                          const LeafKind& kind, ProgressSpan span,
                                          double& nodes_reported) {
    // Related roots are walked as a forest, and their own totals are carried back up.
    const bool carried = forest.paths.empty() && walks_together(forest.roots.size(), options);
    const std::vector<Count> once(carried ? forest.roots.size() : 0, 1);
    if (carried) forest.paths = once;
    const bool as_one = !forest.paths.empty();
    const DeviceBuffer<SharedCount> totals((as_one ? 1 : forest.roots.size()) * kind.figures,
                                           stream_);
    zero_async(totals.data(), totals.size(), stream_);
    const auto report = [&](double share) {
      const std::span<const SharedCount> counts = download(totals.data(), totals.size());
      double nodes = 0;
      for (std::size_t i = 0; i < counts.size(); i += kind.figures)
        nodes += static_cast<double>(counts[i].value());
      nodes = std::max(nodes, nodes_reported);  // it is less after a fresh start
      options.on_progress(share, nodes - std::exchange(nodes_reported, nodes));
    };

    const int leaf_plies = std::min(options.depth, kind.most_plies);
    const RestOfWalk leg{
        .plies = options.depth - leaf_plies,
        .slice = options.slice,
        .memory = what_is_left(device_.memory, totals.size() * sizeof(SharedCount)),
        .span = span};
    auto roots = std::make_shared<Frontier>(upload(forest));
    if (leg.plies == 0) {
      const FrontierView view = roots->view();
      kind.add_up({.parents = view, .parent_count = view.size, .size = view.size}, leaf_plies,
                  totals.data(), stream_);
    } else {
      const DeviceWalk walk{.stream = stream_,
                            .second_stream = second_stream_,
                            .merge = options.merge && (as_one || leg.plies >= kFirstTransposition),
                            .figures = carried ? kind.figures : 0,
                            .report = report};
      if (walk.merge && as_one) order_by_group_key(*roots, stream_);
      roots->start_totals(walk.figures, stream_);
      const auto take = [&](const ChildSet& child_set, bool /*is_portion*/, const Stream& stream) {
        kind.add_up(child_set.view, leaf_plies, totals.data(), stream);
      };
      walk.run(carried ? roots : std::exchange(roots, {}), leg, {take, kind.bytes_per_seed});
    }
    report(span.end);
    if (carried) return download(roots->view().totals, roots->size() * kind.figures);
    return {staged_totals_.data(), totals.size()};
  }

  Device device_;
  Stream stream_;
  Stream second_stream_;
  PinnedBuffer<Board> staged_roots_;
  PinnedBuffer<SharedCount> staged_paths_;
  PinnedBuffer<SharedCount> staged_totals_;
};

}  // namespace

std::unique_ptr<PerftEngine> make_perft_engine(const Device& device) {
  return std::make_unique<CudaPerftEngine>(device);
}

}  // namespace gridmate::cuda
