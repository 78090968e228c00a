#include "cuda/perft/set_plan.cuh"

#include <algorithm>
#include <cub/device/device_scan.cuh>
#include <cub/thread/thread_search.cuh>

#include "core/perft/merge_index.hpp"
#include "cuda/attack_tables.cuh"
#include "cuda/perft/tuning.cuh"

namespace gridmate::cuda {
namespace {

using namespace perft_tuning;

struct SetPlanView {
  std::uint32_t* ends;
  std::uint64_t* groups;  ///< in rising order; null if each parent is on its own
  unsigned size;
  bool has_more;  ///< so the last group may go on

  __device__ unsigned begin_of(unsigned parent) const { return parent == 0 ? 0 : ends[parent - 1]; }

  /// The last parent stands for seeds past the end.
  __device__ unsigned parent_of(unsigned seed) const {
    return cub::UpperBound(ends, size - 1, seed);
  }

  __device__ unsigned first_of_group(unsigned parent) const {
    return groups ? cub::LowerBound(groups, parent, groups[parent]) : parent;
  }
};

template <bool Filtered>
__global__ void count_children(FrontierView parents, unsigned first, SliceFilter slice_filter,
                               SetPlanView set_plan) {
  const unsigned parent = thread_index();
  if (parent >= set_plan.size) return;
  const unsigned node = parents.node_at(first + parent);
  const AlignedBoard board = parents.boards[node];
  MoveCounter counter;
  generate<Filtered>(slice_filter, board, counter);
  set_plan.ends[parent] = counter.count;
  if (set_plan.groups)
    set_plan.groups[parent] = std::uint64_t{parents.roots[node]} << 32 | group_key(board);
}

/// A thread for each multiple of `step` seeds. It moves back to the start of its group, or in a
/// group of more than `slack` seeds, to the start of a piece of that size.
__global__ void find_cuts(SetPlanView set_plan, unsigned step, unsigned slack, Cut* cuts,
                          unsigned count) {
  if (thread_index() >= count) return;
  const std::uint64_t mark = (thread_index() + std::uint64_t{1}) * step;
  const unsigned end = set_plan.begin_of(set_plan.size - set_plan.has_more);
  const bool is_last = mark >= end;
  if (is_last && !set_plan.has_more) {
    cuts[thread_index()] = {set_plan.size, end, false};
    return;
  }
  const unsigned seed = is_last ? end : static_cast<unsigned>(mark);
  const unsigned first = set_plan.first_of_group(set_plan.parent_of(seed));
  const unsigned pieces = (seed - set_plan.begin_of(first)) / slack;
  unsigned parent =
      pieces == 0 ? first : set_plan.parent_of(set_plan.begin_of(first) + pieces * slack);
  if (is_last && parent == 0) parent = set_plan.size - 1;  // one group fills the set plan
  cuts[thread_index()] = {parent, set_plan.begin_of(parent), parent != first};
}

}  // namespace

SetPlan take_set_plan(const FrontierView& parents, std::size_t first,
                      const SliceFilter& slice_filter, bool by_groups, std::size_t most_seeds,
                      const Stream& stream) {
  const std::size_t size = std::min({parents.size - first, most_seeds / 2, kMostPlannedParents});
  SetPlan set_plan{.ends = {size, stream}};
  const DeviceBuffer<std::uint64_t> groups(by_groups ? size : 0, stream);
  const SetPlanView view{set_plan.ends.data(), groups.data(), static_cast<unsigned>(size),
                         first + size < parents.size};
  launch(slice_filter.keeps_all() ? count_children<false> : count_children<true>, size,
         kExpandBlock, stream, parents, static_cast<unsigned>(first), slice_filter, view);
  with_scratch(stream, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, view.ends, view.ends,
                                         static_cast<int>(size), stream);
  });

  // A cut moves back by the slack at most, and then to the first seed of a parent.
  const std::size_t room = most_seeds - kMaxMoves;
  const std::size_t step = std::min(kUsualSeeds, room / 4 * 3);
  std::vector<Cut> cuts(size * kMaxMoves / step + 1);
  const DeviceBuffer<Cut> found(cuts.size(), stream);
  launch(find_cuts, cuts.size(), kExpandBlock, stream, view, static_cast<unsigned>(step),
         static_cast<unsigned>(room - step), found.data(), static_cast<unsigned>(cuts.size()));
  copy_async(cuts.data(), found.data(), cuts.size(), stream);
  stream.spin();

  for (Cut last{}; const Cut cut : cuts) {
    require_sane(cut.is_intact() && cut.parents() >= last.parents() && cut.parents() <= size &&
                 cut.seeds() - last.seeds() <= most_seeds);
    if (cut.parents() > last.parents()) set_plan.cuts.push_back(last = cut);
  }
  require_sane(!set_plan.cuts.empty());
  return set_plan;
}

}  // namespace gridmate::cuda
