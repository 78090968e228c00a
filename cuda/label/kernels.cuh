#pragma once

#include <cstdint>

#include "core/replay.hpp"
#include "cuda/label/steps.cuh"

namespace gridmate::cuda {

/// A warp a block spreads a batch of a few thousand games over all multiprocessors.
constexpr int kReplayBlockSize = kWarpSize;
constexpr int kLabelBlockSize = 128;

static __global__ void label_positions(const Position* positions, std::uint32_t count,
                                       Labels* labels) {
  const unsigned index = thread_index();
  if (index < count) labels[index] = label(positions[index]);
}

/// A thread a game. Neighbours in `order` are about as long, so a warp's lanes finish together.
static __global__ void replay_games(GamesView games) {
  if (thread_index() >= games.count) return;
  const std::uint32_t game = games.order[thread_index()];
  const std::uint32_t offset = games.offsets[game];
  const auto length = static_cast<int>(games.offsets[game + 1] - offset);
  const std::uint32_t first_ply = offset + game;
  games.replays[game] =
      replay(games.starts[game], games.tokens + offset, length, games.trail + first_ply,
             games.moves ? games.moves + first_ply : nullptr);
}

/// A thread a position, once the games have been replayed.
static __global__ void label_plies(GamesView games) {
  const unsigned entry = thread_index();
  if (entry >= games.offsets[games.count] + games.count) return;
  std::uint32_t game = 0;
  for (std::uint32_t span = games.count; span > 1; span -= span / 2) {
    const std::uint32_t middle = game + span / 2;
    game = games.offsets[middle] + middle <= entry ? middle : game;
  }
  const std::uint32_t first_ply = games.offsets[game] + game;
  const auto ply = static_cast<int>(entry - first_ply);
  if (ply <= games.replays[game].plies)
    games.labels[entry] = label_ply(games.trail + first_ply, ply);
}

void start_labelling(const Position* positions, std::uint32_t count, Labels* labels,
                     const Stream& stream) {
  launch(label_positions, count, kLabelBlockSize, stream, positions, count, labels);
}

void start_replaying(const GamesView& games, std::size_t plies, const Stream& stream) {
  launch(replay_games, games.count, kReplayBlockSize, stream, games);
  launch(label_plies, plies, kLabelBlockSize, stream, games);
}

}  // namespace gridmate::cuda
