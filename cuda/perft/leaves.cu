#include "cuda/perft/leaves.cuh"

#include "core/perft/move_statistics.hpp"
#include "cuda/attack_tables.cuh"
#include "cuda/perft/two_plies.cuh"

namespace gridmate::cuda {
namespace {

using namespace perft_tuning;

constexpr int kWarpsPerBlock = kLeafBlock / kWarpSize;

/// A thread's position. Threads past the last stay to help their warp.
struct Leaf {
  bool exists;
  unsigned seed;

  __device__ explicit Leaf(const ChildSetView& child_set)
      : exists(thread_index() < child_set.positions()),
        seed(exists ? child_set.seed_of(thread_index()) : 0) {}

  __device__ bool warp_is_idle() const { return !__any_sync(kAllLanes, exists); }
};

__global__ void count_one_ply(ChildSetView child_set, std::uint32_t* counts) {
  const Leaf leaf(child_set);
  if (leaf.exists) counts[leaf.seed] = count_moves(child_set.loose_board(leaf.seed));
}

/// Nearly all of perft's time.
__global__ void __launch_bounds__(kLeafBlock, kLeafBlocksPerSm)
    count_last_two_plies(ChildSetView child_set, std::uint32_t* counts) {
  const Leaf leaf(child_set);
  if (leaf.warp_is_idle()) return;
  const unsigned count = count_two_plies(child_set.loose_board(leaf.seed), leaf.exists);
  if (leaf.exists) counts[leaf.seed] = count;
}

/// `counts` has a row of seeds for each statistic.
__global__ void __launch_bounds__(kLeafBlock, kLeafBlocksPerSm)
    classify_one_ply(ChildSetView child_set, std::uint32_t* counts) {
  __shared__ WarpQueue queues[kWarpsPerBlock];
  __shared__ unsigned of_lanes[kWarpsPerBlock][kStatisticCount][kWarpSize];
  const Leaf leaf(child_set);
  if (leaf.warp_is_idle()) return;
  const int warp = threadIdx.x / kWarpSize;
  for (auto& statistic : of_lanes[warp]) statistic[lane_index()] = 0;

  const Board board = child_set.loose_board(leaf.seed);
  queues[warp].share(
      board,
      [&](auto push) {
        if (leaf.exists) for_each_move(board, push);
      },
      [&](int owner, const Board& parent, Move move) {
        classify_move(parent, move, [&](Statistic statistic) {
          atomicAdd(&of_lanes[warp][statistic][owner], 1);
        });
      });
  if (!leaf.exists) return;
  for (std::size_t statistic = 0; statistic < kStatisticCount; ++statistic)
    counts[statistic * child_set.size + leaf.seed] = of_lanes[warp][statistic][lane_index()];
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
__global__ void weigh(ChildSetView child_set, const std::uint32_t* counts, std::size_t figures,
                      SharedCount* totals) {
  static_assert(std::uint64_t{kMaxMoves} * kMaxMoves * kMaxMoves <= UINT32_MAX);
  const unsigned parent = min(thread_index(), child_set.parent_count - 1);
  const unsigned begin = child_set.begin_of(parent);
  const unsigned end = parent == thread_index() ? child_set.end_of(parent) : begin;
  const unsigned node = child_set.parents.node_at(child_set.first_parent + parent);
  for (std::size_t figure = 0; figure < figures; ++figure, counts += child_set.size) {
    std::uint32_t sum = 0;
    for (unsigned seed = begin; seed < end; ++seed) sum += counts[child_set.twin_of(seed)];
    add_to(totals, child_set.parents.roots[node] * figures + figure,
           saturating_multiply(child_set.parents.paths[node].value(), sum));
  }
}

void add_up(void (*count)(ChildSetView, std::uint32_t*), std::size_t figures,
            const ChildSetView& child_set, SharedCount* totals, const Stream& stream) {
  if (child_set.size == 0) return;
  const DeviceBuffer<std::uint32_t> counts(figures * child_set.size, stream);
  launch(count, child_set.size, kLeafBlock, stream, child_set, counts.data());
  launch(weigh, child_set.parent_count, kExpandBlock, stream, child_set, counts.data(), figures,
         totals);
}

}  // namespace

void load_leaf_kernels(const Stream& stream) { upload_attack_tables(stream); }

void count_leaves(const ChildSetView& child_set, int depth, SharedCount* totals,
                  const Stream& stream) {
  add_up(depth == 1 ? count_one_ply : count_last_two_plies, 1, child_set, totals, stream);
}

void classify_leaves(const ChildSetView& child_set, int /*depth*/, SharedCount* totals,
                     const Stream& stream) {
  add_up(classify_one_ply, kStatisticCount, child_set, totals, stream);
}

}  // namespace gridmate::cuda
