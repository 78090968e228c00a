#include "cuda/perft/child_set.cuh"

#include <algorithm>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/thread/thread_search.cuh>

#include "core/perft/merge_index.hpp"
#include "cuda/attack_tables.cuh"
#include "cuda/perft/tuning.cuh"

namespace gridmate::cuda {
namespace {

using namespace perft_tuning;

/// Kernels are built twice, because most walks have nothing to filter.
template <bool Filtered, class Sink>
__device__ __forceinline__ void generate(const SliceFilter& slice_filter, const Board& board,
                                         Sink& sink) {
  if constexpr (Filtered) {
    slice_filter.generate_moves(board, sink);
  } else {
    generate_moves(board, sink);
  }
}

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

/// Of some of the parents from `first` on, which is not their end.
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

template <bool Filtered>
__global__ void list_seeds(ChildSetView child_set, SliceFilter slice_filter) {
  const unsigned parent = thread_index();
  if (parent >= child_set.parent_count || child_set.begin_of(parent) == child_set.end_of(parent))
    return;
  const unsigned node = child_set.parents.node_at(child_set.first_parent + parent);
  const AlignedBoard board = child_set.parents.boards[node];
  Seed* next = child_set.seeds + child_set.begin_of(parent);
  const auto write = [&](Move move) { *next++ = {node, move}; };
  MoveVisitor<decltype(write)> visitor{write, write};
  generate<Filtered>(slice_filter, board, visitor);
}

/// Finds the seed that first claimed a slot for this one's position. The whole warp must make this
/// call; a lane that is not `searching` gets its own index.
template <bool WithinTrees>
__device__ __forceinline__ unsigned find_twin(const ChildSetView& child_set, unsigned index,
                                              bool searching, MergeIndex table,
                                              MergeIndex::Slot* slots) {
  const auto root_of = [&](Seed seed) {
    return WithinTrees ? child_set.parents.roots[seed.parent()] : 0;
  };
  const Seed seed = child_set.seeds[searching ? index : 0];
  const Board board = child_set.board(seed);
  const std::uint32_t root = root_of(seed);
  const std::uint64_t key = hash(board) + root * 0x9e3779b97f4a7c15;
  const MergeIndex::Slot claim = table.slot_for(key, index);
  unsigned twin = index;
  for (std::uint32_t place = table.home(key); __any_sync(kAllLanes, searching);
       place = table.after(place)) {
    MergeIndex::Slot found = 0;
    while (searching && (found = atomicCAS(&slots[place], 0, claim)) &&
           !table.may_match(found, key))
      place = table.after(place);
    __syncwarp();  // probes are cheap, and boards are dear: all lanes compare theirs together
    searching = found != 0;
    if (!searching) continue;
    const Seed other = child_set.seeds[table.node_in(found)];
    searching = child_set.board(other) != board || root_of(other) != root;
    if (!searching) twin = table.node_in(found);
  }
  return twin;
}

/// A block lists its distinct seeds together, so that a warp of them is still of one group.
template <bool WithinTrees>
__global__ void find_twins(ChildSetView child_set, MergeIndex table, MergeIndex::Slot* slots) {
  using Scan = cub::BlockScan<unsigned, kExpandBlock, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage scratch;
  __shared__ unsigned first;
  const unsigned index = thread_index();
  const bool exists = index < child_set.size;
  const unsigned twin = find_twin<WithinTrees>(child_set, index, exists, table, slots);
  if (exists) child_set.twins[index] = twin;
  const bool is_distinct = exists && twin == index;

  unsigned rank = 0;
  unsigned count = 0;
  Scan(scratch).ExclusiveSum(unsigned{is_distinct}, rank, count);
  if (threadIdx.x == 0) first = atomicAdd(child_set.distinct_size, count);
  __syncthreads();
  if (is_distinct) child_set.distinct[first + rank] = index;
}

}  // namespace

ChildSets::ChildSets(const Frontier& parents, std::size_t first, const SliceFilter& slice_filter,
                     Merging merging, std::size_t most_seeds)
    : parents_(parents.view()),
      slice_filter_(slice_filter),
      merging_(merging),
      most_seeds_(std::clamp(most_seeds, SetPlan::kLeastRoom, kMostSeeds)),
      planned_from_(first) {
  if (merging == Merging::kWithinTrees && parents.trees() == 1) merging_ = Merging::kAcrossTrees;
}

void ChildSets::set_plan(const Stream& stream) {
  planned_from_ = next_parent();
  set_plan_ = {};
  next_cut_ = 0;
  last_cut_ = {};
  set_plan_ = take_set_plan(parents_, planned_from_, slice_filter_, merging_ != Merging::kNone,
                            most_seeds_, stream);
}

ChildSet ChildSets::next(const Stream& stream) {
  const Cut begin = last_cut_;
  const Cut end = last_cut_ = set_plan_.cuts[next_cut_++];
  ChildSet child_set{.has_whole_groups = !is_within_group_ && !end.splits_group(),
                     .seeds = {end.seeds() - begin.seeds(), stream}};
  is_within_group_ = end.splits_group();
  child_set.view = {.parents = parents_,
                    .first_parent = static_cast<unsigned>(planned_from_ + begin.parents()),
                    .parent_count = end.parents() - begin.parents(),
                    .size = end.seeds() - begin.seeds(),
                    .seeds = child_set.seeds.data(),
                    .ends = set_plan_.ends.data() + begin.parents(),
                    .base = begin.seeds()};
  if (child_set.view.size == 0) return child_set;
  launch(slice_filter_.keeps_all() ? list_seeds<false> : list_seeds<true>,
         child_set.view.parent_count, kExpandBlock, stream, child_set.view, slice_filter_);
  if (merging_ != Merging::kNone) merge(child_set, stream);
  return child_set;
}

void ChildSets::merge(ChildSet& child_set, const Stream& stream) const {
  const std::size_t size = child_set.view.size;
  const MergeIndex table(size);
  child_set.numbers = {2 * size + 1 + table.slots(), stream};
  child_set.view.twins = child_set.numbers.data();
  child_set.view.distinct = child_set.view.twins + size;
  child_set.view.distinct_size = child_set.view.distinct + size;
  MergeIndex::Slot* const slots = child_set.view.distinct_size + 1;
  zero_async(child_set.view.distinct_size, 1 + table.slots(), stream);
  launch(merging_ == Merging::kWithinTrees ? find_twins<true> : find_twins<false>, size,
         kExpandBlock, stream, child_set.view, table, slots);
}

}  // namespace gridmate::cuda
