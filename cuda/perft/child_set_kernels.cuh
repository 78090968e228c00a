#pragma once

#include <algorithm>
#include <cub/block/block_scan.cuh>

#include "core/perft/merge_index.hpp"
#include "cuda/perft/child_set.cuh"
#include "cuda/perft/tuning.cuh"

namespace gridmate::cuda {
namespace {

using namespace perft_tuning;

template <bool Sieved, class Sink>
__device__ __forceinline__ void generate(const SliceFilter& slice_filter, const Board& board,
                                         Sink& sink) {
  if constexpr (Sieved) {
    slice_filter.generate_moves(board, sink);
  } else {
    generate_moves(board, sink);
  }
}

template <bool Sieved>
__global__ void count_children(FrontierView parents, unsigned first, unsigned size,
                               SliceFilter slice_filter, std::uint32_t* counts,
                               std::uint32_t* kinships) {
  const unsigned parent = thread_index();
  if (parent >= size) return;
  const AlignedBoard board = parents.boards[parents.node_at(first + parent)];
  MoveCounter counter;
  generate<Sieved>(slice_filter, board, counter);
  counts[parent] = counter.count;
  if (kinships) kinships[parent] = group_key(board);
}

/// A place where a child set could end. The greatest is the best: the first end of a group that
/// makes it large enough, or else the last end of a group, or else the last parent that fits.
class Ending {
 public:
  enum Kind { kWithinGroup, kSmall, kLarge };

  Ending() = default;
  __device__ Ending(Kind kind, unsigned parents, unsigned seeds)
      : bits_(static_cast<Bits>(kind) << 62 | Bits{turned(kind, parents)} << 32 | seeds << 1) {
    bits_ |= popcount(bits_) % 2;
  }

  __device__ void offer_to(Ending* best) const { atomicMax(&best->bits_, bits_); }

  unsigned parents() const { return turned(bits_ >> 62, (bits_ >> 32) & kParentMask); }
  unsigned seeds() const { return static_cast<unsigned>(bits_) >> 1; }

  /// The lowest bit makes the parity even: with a parent too few, seeds would be read unwritten.
  bool is_intact() const { return popcount(bits_) % 2 == 0; }

 private:
  using Bits = unsigned long long;
  static constexpr unsigned kParentMask = (1U << 30) - 1;
  static_assert(std::max(kMostBroodSeeds, kMaxUnmergedNodes) < 1U << 31);

  GM_INLINE static unsigned turned(Bits kind, unsigned parents) {
    return kind == kLarge ? kParentMask - parents : parents;
  }

  Bits bits_;
};

__global__ void choose_ending(const std::uint32_t* ends, const std::uint32_t* kinships,
                              unsigned size, unsigned base, unsigned room, Ending* best) {
  const unsigned parent = thread_index();
  if (parent >= size) return;
  const unsigned seeds = ends[parent] - base;
  if (seeds > room) return;
  const bool is_last = parent + 1 == size;
  if (is_last || (kinships && kinships[parent] != kinships[parent + 1])) {
    Ending(seeds < kBroodSeeds ? Ending::kSmall : Ending::kLarge, parent + 1, seeds).offer_to(best);
  } else if (ends[parent + 1] - base > room) {
    Ending(Ending::kWithinGroup, parent + 1, seeds).offer_to(best);
  }
}

template <bool Sieved>
__global__ void list_seeds(ChildSetView child_set, SliceFilter slice_filter) {
  const unsigned parent = thread_index();
  if (parent >= child_set.parent_count || child_set.begin_of(parent) == child_set.end_of(parent))
    return;
  const unsigned node = child_set.parents.node_at(child_set.first_parent + parent);
  const AlignedBoard board = child_set.parents.boards[node];
  Seed* next = child_set.seeds + child_set.begin_of(parent);
  const auto write = [&](Move move) { *next++ = {node, move}; };
  MoveVisitor<decltype(write)> visitor{write, write};
  generate<Sieved>(slice_filter, board, visitor);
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

__global__ void play_distinct(ChildSetView child_set, AlignedBoard* boards) {
  const unsigned position = thread_index();
  if (position < child_set.positions())
    boards[position] = {child_set.board(child_set.seeds[child_set.seed_of(position)])};
}

}  // namespace
}  // namespace gridmate::cuda
