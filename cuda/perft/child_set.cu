#include "cuda/perft/child_set.cuh"

#include <algorithm>
#include <cub/block/block_scan.cuh>

#include "cuda/attack_tables.cuh"
#include "cuda/perft/tuning.cuh"

namespace gridmate::cuda {
namespace {

using namespace perft_tuning;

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
