#pragma once

#include <cstdint>

#include "core/labels.hpp"
#include "cuda/runtime.cuh"

namespace gridmate::cuda {

/// Some games on the device. Their tokens and positions lie end to end, as in Games and Plies.
struct GamesView {
  std::uint32_t count;
  const Position* starts;
  const std::uint32_t* offsets;  ///< `count + 1` of them, from 0
  const MoveToken* tokens;
  const std::uint32_t* order;  ///< the games, longest first
  Replay* replays;
  Position* trail;
  Move* moves;  ///< these two are null unless every ply is wanted
  Labels* labels;
};

// These start kernels, which need load_record_kernels().

void start_labelling(const Position* positions, std::uint32_t count, Labels* labels,
                     const Stream& stream);

/// `plies` is the number of `games.labels`.
void start_replaying(const GamesView& games, std::size_t plies, const Stream& stream);

}  // namespace gridmate::cuda
