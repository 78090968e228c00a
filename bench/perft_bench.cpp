// Move counting and perft on each backend. Items are nodes, or positions for count_moves and
// perft_unique.

#include <benchmark/benchmark.h>
#include <tbb/task_arena.h>

#include <numeric>
#include <random>

#include "core/error.hpp"
#include "core/rules/move_list.hpp"
#include "host/cluster/devices.hpp"
#include "host/formats/notation/fen.hpp"

namespace gridmate {
namespace {

constexpr const char* kStart = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
constexpr const char* kKiwipete =
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -";
constexpr const char* kPosition3 = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -";

struct Runner {
  std::string name;
  BackendKind kind;
  int threads;
  int extra_depth;  ///< so that each takes from a fraction of a second to a few
  std::size_t batch;
};

enum class Figures { kNodes, kStatistics, kUnique };

/// `roots` positions, each `plies` random moves from `fen`, are counted to `depth`.
struct Work {
  const char* fen;
  int depth;
  bool merge = false;
  std::size_t roots = 1;
  int plies = 0;
  Figures figures = Figures::kNodes;
  bool related = false;
};

std::vector<Board> roots_of(const Work& work) {
  std::mt19937_64 random(1);
  std::vector<Board> roots(work.roots, formats::parse_fen(work.fen).position.board);
  for (Board& board : roots) {
    for (int ply = 0; ply < work.plies; ++ply) {
      const MoveList moves(board);
      if (moves.size() > 0) board = play(board, moves[static_cast<int>(random() % moves.size())]);
    }
  }
  return roots;
}

Count count_items(PerftEngine& engine, std::span<const Board> roots, const Work& work) {
  const PerftOptions options{.depth = work.depth, .merge = work.merge, .related = work.related};
  if (work.figures == Figures::kUnique) return engine.count_unique(roots[0], options);
  if (work.figures == Figures::kStatistics) return engine.statistics(roots, options)[0][kNodes];
  const std::vector<Count> counts = engine.count(roots, options);
  return work.depth == 1 ? roots.size() : std::reduce(counts.begin(), counts.end());
}

void measure(benchmark::State& state, const Runner& runner, const Work& work) {
  const auto backend = open_backend({runner.kind});
  const auto engine = backend->perft_engine();
  const std::vector<Board> roots = roots_of(work);
  double items = 0;
  for ([[maybe_unused]] const auto round : state) {
    items += static_cast<double>(count_items(*engine, roots, work));
  }
  state.counters["items_per_second"] = {items, benchmark::Counter::kIsRate};
}

void add(const std::string& name, const Runner& runner, const Work& work) {
  const auto run = [runner, work](benchmark::State& state) {
    try {
      tbb::task_arena(runner.threads).execute([&] { measure(state, runner, work); });
    } catch (const Error& error) {
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark((name + "/" + runner.name).c_str(), run)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

[[maybe_unused]] const bool kRegistered = [] {
  constexpr int kAllThreads = tbb::task_arena::automatic;
  for (const Runner& runner : {Runner{"reference", BackendKind::kReference, 1, -2, 1'000},
                               Runner{"cpu_1", BackendKind::kCpu, 1, 0, 1'000'000},
                               Runner{"cpu_all", BackendKind::kCpu, kAllThreads, 0, 1'000'000},
                               Runner{"cuda", BackendKind::kCuda, kAllThreads, 2, 1'000'000}}) {
    const int extra = runner.extra_depth;
    add("count_moves", runner, {.fen = kKiwipete, .depth = 1, .roots = runner.batch, .plies = 4});
    add("perft_start", runner, {kStart, 7 + extra});
    add("perft_kiwipete", runner, {kKiwipete, 6 + std::min(extra, 1)});
    add("perft_position3", runner, {kPosition3, 8 + extra});
    add("perft_merged", runner, {.fen = kStart, .depth = 8 + extra, .merge = true});
    add("perft_statistics", runner,
        {.fen = kStart, .depth = 7 + extra, .merge = true, .figures = Figures::kStatistics});
    add("perft_unique", runner,
        {.fen = kStart, .depth = 6 + extra, .merge = true, .figures = Figures::kUnique});
    add("perft_subtrees", runner,
        {.fen = kStart,
         .depth = 5 + extra,
         .merge = true,
         .roots = 1000,
         .plies = 3,
         .related = true});
    // The same kind of leaves as perft_start on the CPU, under unrelated roots.
    add("perft_batch", runner, {.fen = kStart, .depth = 3, .roots = runner.batch, .plies = 4});
  }
  return true;
}();

}  // namespace
}  // namespace gridmate
