// Winnability and forced mates. GRIDMATE_BENCH_POSITIONS may name a file of positions to use in
// place of the last positions of random games.

#include <benchmark/benchmark.h>

#include <cstdlib>

#include "core/error.hpp"
#include "host/cluster/devices.hpp"
#include "host/cpu/helpmate/search.hpp"
#include "host/cpu/random_positions.hpp"
#include "host/formats/records/position_reader.hpp"

namespace gridmate {
namespace {

using enum BackendKind;

std::vector<Position> load_positions() {
  std::vector<Position> positions;
  if (const char* path = std::getenv("GRIDMATE_BENCH_POSITIONS")) {
    formats::Inputs inputs({path});
    formats::PositionReader reader(inputs, {});
    while (const auto record = reader.next()) {
      if (!record->errors.empty()) throw Failure(record->errors[0]);
      positions.push_back(record->position);
    }
    return positions;
  }
  for (const RandomGame& game : random_games(1, 1 << 15, 120)) {
    positions.push_back(game.start);
    for (const Move move : game.moves) positions.back() = play(positions.back(), move);
  }
  return positions;
}

/// Times `work(engine, positions)` on up to `most` positions.
template <class Work>
void measure(benchmark::State& state, BackendKind kind, std::size_t most, Work work) {
  try {
    const auto backend = open_backend({kind});
    const auto engine = backend->search_engine();
    static const std::vector<Position> all = load_positions();
    const auto positions = std::span(all).first(std::min(most, all.size()));
    for ([[maybe_unused]] const auto round : state) work(*engine, positions);
    state.SetItemsProcessed(state.iterations() * positions.size());
  } catch (const Error& error) {
    state.SkipWithError(error.what());
  }
}

/// Both sides of each position, on one host thread.
void winnability_of(benchmark::State& state, std::uint32_t budget) {
  measure(state, kCpu, budget == 0 ? 1 << 20 : 256,
          [budget](SearchEngine& /*engine*/, std::span<const Position> positions) {
            for (const Position& position : positions) {
              auto found = winnability::decide(position, budget);
              benchmark::DoNotOptimize(found);
            }
          });
}

void forced_mates(benchmark::State& state, BackendKind kind, int moves, std::size_t most) {
  measure(state, kind, most, [moves](SearchEngine& engine, std::span<const Position> positions) {
    engine.find_mates(positions, moves);
  });
}

BENCHMARK_CAPTURE(winnability_of, quick_cpu, 0);
BENCHMARK_CAPTURE(winnability_of, full_cpu, 250'000);
BENCHMARK_CAPTURE(forced_mates, in_3_cpu, kCpu, 3, 1 << 10)->UseRealTime();
BENCHMARK_CAPTURE(forced_mates, in_3_cuda, kCuda, 3, 1 << 13)->UseRealTime();

}  // namespace
}  // namespace gridmate
