#pragma once

// A set plan counts the children of many parents, and cuts them into child sets. The host waits
// once for the cuts, and can then start all of those sets without waiting again.

#include <vector>

#include "core/perft/slice_filter.hpp"
#include "cuda/perft/frontier.cuh"

namespace gridmate::cuda {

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

/// A place between two child sets: the parents and the seeds of the set plan that lie before it.
class Cut {
 public:
  Cut() = default;
  __device__ Cut(unsigned parents, unsigned seeds, bool splits_group)
      : bits_(std::uint64_t{seeds} << 32 | parents << 2 | unsigned{splits_group} << 1) {
    bits_ |= popcount(bits_) % 2;
  }

  unsigned parents() const { return static_cast<unsigned>(bits_) >> 2; }
  unsigned seeds() const { return static_cast<unsigned>(bits_ >> 32); }
  bool splits_group() const { return bits_ & 2; }

  /// The lowest bit makes the parity even: with a parent too few, seeds would be read unwritten.
  bool is_intact() const { return popcount(bits_) % 2 == 0; }

 private:
  std::uint64_t bits_;
};

struct SetPlan {
  /// For each seed that a child set may have.
  static constexpr std::size_t kBytesPerSeed = 6;

  /// The least that `most_seeds` may be.
  static constexpr std::size_t kLeastRoom = 2 * kMaxMoves;

  DeviceBuffer<std::uint32_t> ends;  ///< of each parent's seeds
  std::vector<Cut> cuts;             ///< the end of each child set, which has a parent at least
};

/// Of some of the parents from `first` on, which is not their end.
SetPlan take_set_plan(const FrontierView& parents, std::size_t first,
                      const SliceFilter& slice_filter, bool by_groups, std::size_t most_seeds,
                      const Stream& stream);

}  // namespace gridmate::cuda
