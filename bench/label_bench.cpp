// Reading and labelling, each on one thread. Items are plies or positions.

#include <benchmark/benchmark.h>

#include "bench/material.hpp"

namespace gridmate::bench {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{256} << 10;

/// Without `parse`, it does only the part that is serial in a job.
void read_text(benchmark::State& state, std::string Material::*which, bool parse) {
  const std::string& text = material().*which;
  for ([[maybe_unused]] const auto round : state) {
    formats::Chunker chunker = chunker_of(text, kChunkBytes);
    while (auto chunk = chunker.next()) {
      if (parse) benchmark::DoNotOptimize(std::move(*chunk).parse());
    }
  }
  state.SetItemsProcessed(state.iterations() * material().positions.size());
  state.SetBytesProcessed(state.iterations() * text.size());
}

template <class Work>
void run_engine(benchmark::State& state, BackendKind kind, Work work) {
  try {
    const auto backend = open_backend({kind});
    const auto engine = backend->label_engine();
    const Material& input = material();
    for ([[maybe_unused]] const auto round : state) benchmark::DoNotOptimize(work(*engine, input));
    state.SetItemsProcessed(state.iterations() * input.positions.size());
  } catch (const Error& error) {
    state.SkipWithError(error.what());
  }
}

void label_positions(benchmark::State& state, BackendKind kind) {
  run_engine(state, kind, [](LabelEngine& engine, const Material& input) {
    return engine.label(input.positions);
  });
}

void replay_games(benchmark::State& state, BackendKind kind) {
  run_engine(state, kind, [](LabelEngine& engine, const Material& input) {
    return engine.replay(input.games, nullptr);
  });
}

BENCHMARK_CAPTURE(read_text, cut_pgn, &Material::pgn, false);
BENCHMARK_CAPTURE(read_text, parse_pgn, &Material::pgn, true);
BENCHMARK_CAPTURE(read_text, cut_fen, &Material::fens, false);
BENCHMARK_CAPTURE(read_text, parse_fen, &Material::fens, true);
BENCHMARK_CAPTURE(label_positions, cpu, BackendKind::kCpu);
BENCHMARK_CAPTURE(label_positions, cuda, BackendKind::kCuda)->UseRealTime();
BENCHMARK_CAPTURE(label_positions, reference, BackendKind::kReference);
BENCHMARK_CAPTURE(replay_games, cpu, BackendKind::kCpu);
BENCHMARK_CAPTURE(replay_games, cuda, BackendKind::kCuda)->UseRealTime();
BENCHMARK_CAPTURE(replay_games, reference, BackendKind::kReference);

}  // namespace
}  // namespace gridmate::bench
