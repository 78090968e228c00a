#include "host/label/job.hpp"

#include <filesystem>

#include "host/formats/bytes/codec.hpp"
#include "host/perft/tree_counter.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::jobs {
namespace {

bool gpu_wins(double bytes, std::size_t threads, const LabelRequest& request = {}) {
  return gpus_end_first(workload_of({bytes}, request), threads, 1);
}

TEST_CASE("the more threads there are, the more text is worth a GPU", "[label]") {
  CHECK_FALSE(gpu_wins(200e6, 1));
  CHECK(gpu_wins(1e9, 2));
  CHECK_FALSE(gpu_wins(1e9, 16));
  CHECK(gpu_wins(10e9, 16));
  CHECK_FALSE(gpu_wins(200e9, 128));
  CHECK(gpus_end_first(workload_of({200e9}, {}), 128, 8));
}

TEST_CASE("the more work a byte takes, the fewer are worth a GPU", "[label]") {
  CHECK(gpu_wins(100e6, 1, {.per_ply = true}));
  CHECK(gpu_wins(200e6, 1, {.winnability = WinnabilityMode::kQuick}));
  CHECK_FALSE(gpu_wins(1e6, 1, {.winnability = WinnabilityMode::kFull}));
  CHECK_FALSE(gpu_wins(1e6, 1, {.mate = 2}));
  CHECK(gpu_wins(1e6, 1, {.mate = 3}));
  CHECK_FALSE(gpu_wins(100, 1, {.mate = 3}));
  CHECK(gpu_wins(100, 64, {.mate = 4}));
}

TEST_CASE("a GPU gains nothing where one thread must decompress all", "[label]") {
  const test::ScratchFolder folder;
  const auto large_file = [&](std::string_view name, std::string_view start) {
    std::filesystem::resize_file(folder.write(name, start), std::uintmax_t{4} << 30);
    return LabelRequest{.inputs = {folder.path(name)}};
  };
  const auto wins = [](const LabelRequest& request, std::size_t threads) {
    return gpus_end_first(workload_of(likely_text_of(request), request), threads, 1);
  };
  const std::string frame(formats::kZstd.compress_frame("1. e4 *\n").view());
  CHECK(wins(large_file("frames.pgn.zst", frame + frame), 16));
  for (const LabelRequest& request :
       {large_file("one.pgn.zst", frame.substr(0, 6)), large_file("one.pgn.gz", "")}) {
    CHECK(wins(request, 1));
    CHECK_FALSE(wins(request, 16));
  }
}

TEST_CASE("a folder counts as its files, and a shard as its share", "[label]") {
  const test::ScratchFolder folder;
  folder.write("a.pgn", std::string(100, ' '));
  folder.write("more/b.pgn", std::string(200, ' '));
  CHECK(likely_text_of({.inputs = {folder.path()}}).bytes == 300);
  CHECK(likely_text_of({.inputs = {folder.path()}, .shard = Shard{0, 3}}).bytes == 100);
}

TEST_CASE("the more threads there are, the deeper a count that is worth a GPU", "[perft]") {
  const auto wins = [](int depth, std::size_t threads, const PerftRequest& request = {}) {
    const std::vector<PerftCase> cases = {
        {.depth = depth, .trees = {{start_position(false), depth}}}};
    return gpus_end_first(workload_of_cases(cases, request, 1), threads, 1);
  };
  CHECK_FALSE(wins(7, 1));
  CHECK(wins(7, 1, {.merge = false}));
  CHECK(wins(8, 2));
  CHECK_FALSE(wins(8, 64));
  CHECK(wins(10, 128));
}

}  // namespace
}  // namespace gridmate::jobs
