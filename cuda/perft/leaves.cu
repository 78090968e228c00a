#include "cuda/perft/child_set.cuh"

#include "core/perft/move_statistics.hpp"
#include "cuda/attack_tables.cuh"
#include "cuda/perft/two_plies.cuh"

namespace gridmate::cuda {
namespace {

using namespace perft_tuning;

constexpr int kWarpsPerBlock = kLeafBlock / kWarpSize;

// What is counted below one position.

struct LeafNodes {
  static constexpr int kFigures = 1;

  std::uint32_t nodes;

  __device__ unsigned operator[](int /*figure*/) const { return nodes; }
};

/// The statistics of one ply, in one vector load.
struct alignas(16) LeafStatistics {
  static constexpr int kFigures = kStatisticCount;
  static constexpr int kBits = 10;
  static_assert(kMaxMoves < 1 << kBits);

  std::uint32_t words[4];

  __device__ static int word_of(int figure) { return figure / 3; }
  __device__ static int shift_of(int figure) { return figure % 3 * kBits; }
  __device__ unsigned operator[](int figure) const {
    return words[word_of(figure)] >> shift_of(figure) & ((1 << kBits) - 1);
  }
};

/// Stores `count(board, exists)` for each position. Lanes past the last stay to help their warp.
///
/// For a large child set the grid just fills the device, and each warp takes many turns. The warps
/// of a block then end together, however their turns differ.
template <class Leaf, class Count>
__device__ __forceinline__ void count_each(const ChildSetView& child_set, Leaf* leaves,
                                           Count count) {
  const unsigned positions = child_set.positions();
  for (unsigned position = thread_index(); position - lane_index() < positions;
       position += thread_count()) {
    const unsigned seed = child_set.seed_of(min(position, positions - 1));
    const Leaf leaf = count(child_set.loose_board(seed), position < positions);
    if (position < positions) leaves[seed] = leaf;
  }
}

__global__ void count_one_ply(ChildSetView child_set, LeafNodes* leaves) {
  count_each(child_set, leaves, [](const Board& board, bool /*exists*/) {
    return LeafNodes{static_cast<unsigned>(count_moves(board))};
  });
}

/// Nearly all of perft's time.
__global__ void __launch_bounds__(kLeafBlock, kLeafBlocksPerSm)
    count_last_two_plies(ChildSetView child_set, LeafNodes* leaves) {
  count_each(child_set, leaves, [](const Board& board, bool exists) {
    return LeafNodes{count_two_plies(board, exists)};
  });
}

/// A lane classifies its board's moves in sets, and the warp shares those that may give check.
__global__ void __launch_bounds__(kLeafBlock, kLeafBlocksPerSm)
    classify_one_ply(ChildSetView child_set, LeafStatistics* leaves) {
  __shared__ WarpQueue queues[kWarpsPerBlock];
  __shared__ LeafStatistics of_checks[kWarpsPerBlock][kWarpSize];
  const int warp = threadIdx.x / kWarpSize;
  count_each(child_set, leaves, [&](const Board& board, bool exists) {
    of_checks[warp][lane_index()] = {};
    Statistics<unsigned> of_sets{};
    queues[warp].share(
        board,
        [&](auto push) {
          if (exists) of_sets = classify_sets(board, push);
        },
        [&](int owner, const Board& parent, Move move) {
          classify_check(parent, move, [&](Statistic figure) {
            atomicAdd(&of_checks[warp][owner].words[LeafStatistics::word_of(figure)],
                      1U << LeafStatistics::shift_of(figure));
          });
        });
    LeafStatistics leaf = of_checks[warp][lane_index()];
#pragma unroll
    for (int figure = 0; figure < kChecks; ++figure)
      leaf.words[leaf.word_of(figure)] += of_sets[figure] << leaf.shift_of(figure);
    return leaf;
  });
}

/// Makes one atomic addition for each total in the warp, whose lanes must stand together. The whole
/// warp must make this call.
__device__ void add_to(SharedCount* totals, std::size_t index, Count sum) {
  const unsigned siblings = __match_any_sync(kAllLanes, index);
#pragma unroll
  for (int step = 1; step < kWarpSize; step *= 2) {
    const auto from_above = [&](Count half) {
      return Count{__shfl_down_sync(kAllLanes, static_cast<std::uint64_t>(half), step)};
    };
    const Count above = from_above(sum >> 64) << 64 | from_above(sum);
    if ((siblings >> lane_index() >> step) & 1) sum = saturating_add(sum, above);
  }
  if (lane_index() == __ffs(siblings) - 1 && sum != 0) totals[index].add(sum);
}

/// A thread to a parent.
template <class Leaf>
__global__ void weigh(ChildSetView child_set, const Leaf* leaves, SharedCount* totals) {
  static_assert(std::uint64_t{kMaxMoves} * kMaxMoves * kMaxMoves <= UINT32_MAX);
  const unsigned parent = min(thread_index(), child_set.parent_count - 1);
  const unsigned begin = child_set.begin_of(parent);
  const unsigned end = parent == thread_index() ? child_set.end_of(parent) : begin;
  std::uint32_t sums[Leaf::kFigures] = {};
#pragma unroll 4
  for (unsigned seed = begin; seed < end; ++seed) {
    const Leaf leaf = leaves[child_set.twin_of(seed)];
#pragma unroll
    for (int figure = 0; figure < Leaf::kFigures; ++figure) sums[figure] += leaf[figure];
  }

  const FrontierView& parents = child_set.parents;
  const std::size_t node = parents.node_at(child_set.first_parent + parent);
  const std::size_t root = parents.roots[node];
  const Count paths = parents.paths[node].value();
#pragma unroll
  for (int figure = 0; figure < Leaf::kFigures; ++figure) {
    if (!__any_sync(kAllLanes, sums[figure] != 0)) continue;
    add_to(totals, root * Leaf::kFigures + figure, saturating_multiply(paths, sums[figure]));
    if (parents.totals && sums[figure] != 0)
      parents.totals[node * Leaf::kFigures + figure].add(sums[figure]);
  }
}

template <class Leaf>
void add_up(void (*count)(ChildSetView, Leaf*), const ChildSetView& child_set, SharedCount* totals,
            const Stream& stream) {
  if (child_set.size == 0) return;
  const DeviceBuffer<Leaf> leaves(child_set.size, stream);
  const unsigned resident = stream.multiprocessors() * kLeafBlocksPerSm * kLeafBlock;
  const unsigned threads = child_set.size < kFewestTurns * resident ? child_set.size : resident;
  launch(count, threads, kLeafBlock, stream, child_set, leaves.data());
  launch(weigh<Leaf>, child_set.parent_count, kExpandBlock, stream, child_set, leaves.data(),
         totals);
}

void count_leaves(const ChildSetView& child_set, int plies, SharedCount* totals,
                  const Stream& stream) {
  add_up(plies == 1 ? count_one_ply : count_last_two_plies, child_set, totals, stream);
}

void classify_leaves(const ChildSetView& child_set, int /*plies*/, SharedCount* totals,
                     const Stream& stream) {
  add_up(classify_one_ply, child_set, totals, stream);
}

}  // namespace

const LeafKind kNodeCount{kCountedPlies, 1, sizeof(LeafNodes), count_leaves};
const LeafKind kMoveStatistics{1, kStatisticCount, sizeof(LeafStatistics), classify_leaves};

}  // namespace gridmate::cuda
