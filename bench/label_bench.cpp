// Reading and labelling, each on one thread. Items are plies or positions. The games are random,
// unless GRIDMATE_BENCH_PGN names a small file of real ones; the positions are those of the games.

#include <benchmark/benchmark.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "host/jobs/backends.hpp"
#include "tests/support/games.hpp"
#include "tests/support/records.hpp"

namespace gridmate {
namespace {

using jobs::BackendKind;

constexpr std::size_t kChunkBytes = std::size_t{256} << 10;

formats::Chunker chunker_of(std::string_view text, std::size_t chunk_bytes) {
  return {
      std::make_shared<test::MemorySource>(text, test::MemorySource::Kind::kFile), {}, chunk_bytes};
}

struct Material {
  Material() {
    if (const char* path = std::getenv("GRIDMATE_BENCH_PGN")) {
      pgn = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
    }
    if (pgn.empty()) pgn = test::to_pgn(jobs::random_games(1, 4096, 100));
    if (auto chunk = chunker_of(pgn, pgn.size()).next()) games = std::move(*chunk).parse().games;
    Plies plies;
    const auto replays =
        jobs::open_backend({BackendKind::kCpu})->label_engine()->replay(games, &plies);
    for (std::size_t game = 0; game < games.size(); ++game) {
      for (std::size_t ply = 0; ply < replays[game].plies; ++ply) {
        positions.push_back(plies.positions[games.first_ply(game) + ply]);
        fens.append(formats::to_fen(positions.back())).append("\n");
      }
    }
  }

  std::string pgn;
  std::string fens;
  Games games;
  std::vector<Position> positions;
};

const Material& material() {
  static const Material made;
  return made;
}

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
    const auto backend = jobs::open_backend({kind});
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
}  // namespace gridmate
