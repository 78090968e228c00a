#pragma once

// How a GPU takes each of the steps of core/boards/.

#include "core/engines/board_engine.hpp"
#include "cuda/attack_tables.cuh"

namespace gridmate::cuda::boards {

/// Small blocks spread a few thousand boards over all multiprocessors.
inline constexpr int kBoardBlock = 2 * kWarpSize;
inline constexpr int kPlaneBlock = 256;

template <class Step>
__global__ void for_each_board(const __grid_constant__ Step step, std::uint32_t count) {
  if (thread_index() < count) step(thread_index());
}

/// A block is one warp, and has room for one proof. No two proofs go the same way, so its lanes
/// would take turns anyway.
__global__ void prove_deaths(const __grid_constant__ ProveDeaths step, std::uint32_t count) {
  using winnability::QuickProof;
  __shared__ alignas(QuickProof) std::byte room[sizeof(QuickProof)];
  const unsigned due =
      __ballot_sync(kAllLanes, thread_index() < count && step.is_due(thread_index()));
  if (lane_index() != 0) return;
  for (const int lane : Squares(due))
    step(thread_index() + lane, *reinterpret_cast<QuickProof*>(room));
}

/// A thread makes a plane. Those of a warp lie end to end, so its lanes hand them round, and write
/// 512 bytes in a row with each store.
template <PlaneKind Kind>
__global__ void write_planes(WritePlanes<Kind> step, std::uint32_t plane_total) {
  constexpr int kPieces = words_in_plane(Kind) / 4;
  const std::uint32_t first = thread_index() - lane_index();
  Plane own{};
  if (thread_index() < plane_total) {
    own = plane_of<Kind>(step.recents[thread_index() / plane_count(Kind)],
                         static_cast<int>(thread_index() % plane_count(Kind)));
  }
  uint4* const out = reinterpret_cast<uint4*>(step.words) + std::size_t{first} * kPieces;
#pragma unroll
  for (int round = 0; round < kPieces; ++round) {
    const int piece = round * kWarpSize + lane_index();
    const int maker = piece / kPieces;
    const Plane plane{__shfl_sync(kAllLanes, own.squares, maker),
                      __shfl_sync(kAllLanes, own.value, maker)};
    const int word = 4 * (piece % kPieces);
    if (first + maker >= plane_total) continue;
    out[piece] = {plane.word<Kind>(word), plane.word<Kind>(word + 1), plane.word<Kind>(word + 2),
                  plane.word<Kind>(word + 3)};
  }
}

template <class Step>
void start(const Step& step, std::uint32_t count, cudaStream_t stream) {
  launch(for_each_board<Step>, count, kBoardBlock, stream, step, count);
}

inline void start(const ProveDeaths& step, std::uint32_t count, cudaStream_t stream) {
  launch(prove_deaths, count, kWarpSize, stream, step, count);
}

inline void start(const MarkMoves& step, std::uint32_t count, cudaStream_t stream) {
  zero_async(step.masks, step.mask_of(count) - step.masks, stream);
  start<MarkMoves>(step, count, stream);
}

template <PlaneKind Kind>
void start(const WritePlanes<Kind>& step, std::uint32_t count, cudaStream_t stream) {
  const std::uint32_t planes = count * plane_count(Kind);
  launch(write_planes<Kind>, planes, kPlaneBlock, stream, step, planes);
}

}  // namespace gridmate::cuda::boards
