#include "host/bench/measure/material.hpp"

#include "core/random_positions.hpp"
#include "host/reference/backend.hpp"

namespace gridmate::jobs::bench {
namespace {

// Primes, so that the repeats line up with no warp, block or vector.
constexpr std::size_t kRoots = 61;
constexpr std::size_t kPositions = 4093;
constexpr std::size_t kGames = 251;
constexpr int kMostPlies = 160;

Material make_material() {
  Material made;
  for (const Position& position : random_positions(1, kRoots)) made.roots.push_back(position.board);
  made.positions = random_positions(2, kPositions);
  made.games = to_tokens(random_games(3, kGames, kMostPlies));

  const auto checker = reference::make_backend(/*memory=*/0);
  made.counts = checker->perft_engine()->count(made.roots, {.depth = kBatchDepth, .merge = false});
  made.labels = checker->label_engine()->label(made.positions);
  made.replays = checker->label_engine()->replay(made.games, nullptr);
  return made;
}

}  // namespace

const Material& material() {
  static const Material made = make_material();
  return made;
}

}  // namespace gridmate::jobs::bench
