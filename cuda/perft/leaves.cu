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

  __device__ explicit Leaf(const BroodView& brood)
      : exists(thread_index() < brood.positions()),
        seed(exists ? brood.seed_of(thread_index()) : 0) {}

  __device__ bool warp_is_idle() const { return !__any_sync(kAllLanes, exists); }
};

__global__ void count_one_ply(BroodView brood, std::uint32_t* counts) {
  const Leaf leaf(brood);
  if (leaf.exists) counts[leaf.seed] = count_moves(brood.loose_board(leaf.seed));
}

/// Nearly all of perft's time.
__global__ void __launch_bounds__(kLeafBlock, kLeafBlocksPerSm)
    count_last_two_plies(BroodView brood, std::uint32_t* counts) {
  const Leaf leaf(brood);
  if (leaf.warp_is_idle()) return;
  const unsigned count = count_two_plies(brood.loose_board(leaf.seed), leaf.exists);
  if (leaf.exists) counts[leaf.seed] = count;
}

/// `counts` has a row of seeds for each statistic.
__global__ void __launch_bounds__(kLeafBlock, kLeafBlocksPerSm)
    classify_one_ply(BroodView brood, std::uint32_t* counts) {
  __shared__ WarpQueue queues[kWarpsPerBlock];
  __shared__ unsigned of_lanes[kWarpsPerBlock][kStatisticCount][kWarpSize];
  const Leaf leaf(brood);
  if (leaf.warp_is_idle()) return;
  const int warp = threadIdx.x / kWarpSize;
  for (auto& statistic : of_lanes[warp]) statistic[lane_index()] = 0;

  const Board board = brood.loose_board(leaf.seed);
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
    counts[statistic * brood.size + leaf.seed] = of_lanes[warp][statistic][lane_index()];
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
__global__ void weigh(BroodView brood, const std::uint32_t* counts, std::size_t figures,
                      SharedCount* totals) {
  static_assert(std::uint64_t{kMaxMoves} * kMaxMoves * kMaxMoves <= UINT32_MAX);
  const unsigned parent = min(thread_index(), brood.parent_count - 1);
  const unsigned begin = brood.begin_of(parent);
  const unsigned end = parent == thread_index() ? brood.end_of(parent) : begin;
  const unsigned node = brood.parents.node_at(brood.first_parent + parent);
  for (std::size_t figure = 0; figure < figures; ++figure, counts += brood.size) {
    std::uint32_t sum = 0;
    for (unsigned seed = begin; seed < end; ++seed) sum += counts[brood.twin_of(seed)];
    add_to(totals, brood.parents.roots[node] * figures + figure,
           saturating_multiply(brood.parents.paths[node].value(), sum));
  }
}

void add_up(void (*count)(BroodView, std::uint32_t*), std::size_t figures, const BroodView& brood,
            SharedCount* totals, const Stream& stream) {
  if (brood.size == 0) return;
  const DeviceBuffer<std::uint32_t> counts(figures * brood.size, stream);
  launch(count, brood.size, kLeafBlock, stream, brood, counts.data());
  launch(weigh, brood.parent_count, kExpandBlock, stream, brood, counts.data(), figures, totals);
}

}  // namespace

void load_leaf_kernels(const Stream& stream) { upload_attack_tables(stream); }

void count_leaves(const BroodView& brood, int depth, SharedCount* totals, const Stream& stream) {
  add_up(depth == 1 ? count_one_ply : count_last_two_plies, 1, brood, totals, stream);
}

void classify_leaves(const BroodView& brood, int /*depth*/, SharedCount* totals,
                     const Stream& stream) {
  add_up(classify_one_ply, kStatisticCount, brood, totals, stream);
}

}  // namespace gridmate::cuda
