// Whole jobs, from a file in the page cache to CSV that is thrown away, on all threads and devices.
// Items are records. Starting a GPU is left out for labels, and included for the suite.

#include <benchmark/benchmark.h>

#include <filesystem>
#include <fstream>

#include "bench/material.hpp"
#include "host/cluster/device_pool.hpp"
#include "host/label/labeller.hpp"
#include "host/perft/job.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::bench {
namespace {

/// Large enough to fill a device's pipeline several times over.
constexpr std::size_t kFileBytes = std::size_t{256} << 20;

/// A file of some text, over and over.
template <std::string Material::*Which>
const std::string& input_of() {
  static const test::ScratchFolder folder;
  static const std::string path = [] {
    std::string made = folder.path("input");
    const std::string& text = material().*Which;
    std::ofstream file(made, std::ios::binary);
    for (std::size_t size = 0; size < kFileBytes; size += text.size()) file << text;
    return made;
  }();
  return path;
}

using Input = const std::string& (*)();
constexpr Input kGames = input_of<&Material::pgn>;
constexpr Input kPositions = input_of<&Material::fens>;

/// `run(inputs)` returns the number of records.
template <class Run>
void measure(benchmark::State& state, const std::string& path, Run run) {
  std::uint64_t records = 0;
  for ([[maybe_unused]] const auto round : state) {
    formats::Inputs inputs({path});
    records += run(inputs);
  }
  state.SetItemsProcessed(static_cast<std::int64_t>(records));
  state.SetBytesProcessed(state.iterations() *
                          static_cast<std::int64_t>(std::filesystem::file_size(path)));
}

std::unique_ptr<formats::TableWriter> nowhere(const formats::Schema& schema) {
  return formats::open_table_writer({"/dev/null", formats::Format::kCsv}, schema);
}

void label_job(benchmark::State& state, BackendKind kind, Input input,
               const jobs::LabelRequest& options) {
  DevicePool pool(choose_devices({kind}), {});
  const auto run = [&](formats::Inputs& inputs) {
    const jobs::Labeller job(options);
    return job.run(inputs, pool, *nowhere(job.schema())).records();
  };
  formats::Inputs warm_up({input()});
  run(warm_up);
  measure(state, input(), run);
}

void suite_job(benchmark::State& state, BackendKind kind, int depth) {
  const jobs::PerftRequest request{.depth = depth, .backend = {kind}};
  const jobs::PerftRows rows(request, false);

  measure(state, kPositions(), [&](formats::Inputs& inputs) {
    return jobs::run_suite(inputs, {}, request, rows, *nowhere(rows.schema()), {}).counted;
  });
}

template <class Job, class... Arguments>
void add(const std::string& name, Job job, Arguments... arguments) {
  for (const BackendKind kind : {BackendKind::kCpu, BackendKind::kCuda}) {
    const auto run = [=](benchmark::State& state) {
      try {
        job(state, kind, arguments...);
      } catch (const Error& error) {
        state.SkipWithError(error.what());
      }
    };
    const std::string full_name =
        "job/" + name + "/" + std::string(kBackendNames.at(static_cast<std::size_t>(kind)));
    benchmark::RegisterBenchmark(full_name.c_str(), run)
        ->UseRealTime()
        ->MeasureProcessCPUTime()
        ->Unit(benchmark::kMillisecond);
  }
}

[[maybe_unused]] const bool kAdded = [] {
  add("games", label_job, kGames, jobs::LabelRequest{});
  add("every_ply", label_job, kGames,
      jobs::LabelRequest{.columns = {"index", "ply", "fen", "uci"}, .per_ply = true});
  add("positions", label_job, kPositions, jobs::LabelRequest{});
  add("winnability", label_job, kPositions,
      jobs::LabelRequest{.winnability = WinnabilityMode::kQuick});
  add("perft_suite", suite_job, 2);
  return true;
}();

}  // namespace
}  // namespace gridmate::bench
