#include "tests/support/catch.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/tables.hpp"

namespace gridmate::test {
namespace {

using Words = std::vector<std::string>;

constexpr const char* kSuite = R"(8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - ;D1 14 ;D3 2812 ;D5 674624
not a position
7k/5Q2/6K1/8/8/8/8/8 b - - ;D3 0
bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - ;D4 326672
4k3/8/8/8/8/8/8/4K3 w - - ;D2 26
)";

Words perft_words(Words arguments) {
  arguments.insert(arguments.begin(), {"perft", "--backend", "cpu"});
  return arguments;
}

std::vector<Words> rows_of(const std::string& text) { return Csv(text).rows; }

TEST_CASE("perft gives the same rows and status on one rank and on three", "[cli][mpi]") {
  if (!has_mpi()) return;
  const ScratchFolder folder;
  const std::string suite = folder.write("suite.epd", kSuite);
  for (const Words& job : {perft_words({"--depth", "6"}), perft_words({suite, "--verify", "all"}),
                           perft_words({suite, "--depth", "3", "--divide", "--stats", "--no-hash"}),
                           perft_words({suite, "--depth", "3", "--unique"}),
                           perft_words({"--fen", "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", "--depth",
                                        "6", "--unique", "--stats"}),
                           perft_words({"--fen", "4k3/8/8/8/8/8/8/4K3 w - -", "--depth", "48"})}) {
    const CommandResult alone = run_gridmate(job);
    const CommandResult shared = run_on_ranks(3, job);
    CHECK_FALSE(rows_of(alone.out).empty());
    CHECK(shared.out == alone.out);
    CHECK(shared.status == alone.status);
  }
  const std::string rows = run_gridmate(perft_words({suite})).out;
  CHECK_THAT(rows, has_text(",674624,"));
  CHECK(run_on_ranks(1, perft_words({suite})).out == rows);
}

TEST_CASE("of many ranks, one reports an error", "[cli][mpi]") {
  if (!has_mpi()) return;
  for (const Words& job : {perft_words({"missing.epd"}), perft_words({"--depth", "x"})}) {
    const CommandResult result = run_on_ranks(3, job);
    CHECK(result.status == 2);
    CHECK(result.err.starts_with("gridmate: "));
    CHECK(result.err == run_gridmate(job).err);
  }
}

TEST_CASE("ranks that cannot reach each other do not each do the whole job", "[cli]") {
  const Words job = perft_words({"--depth", "2"});
  for (const char* launch : {"SLURM_STEP_NUM_TASKS=4", "OMPI_COMM_WORLD_SIZE=4"}) {
    const CommandResult refused =  // Open MPI leaks
        run_gridmate(job, {.environment = {launch, "ASAN_OPTIONS=detect_leaks=0"}});
    CHECK(refused.status == 2);
    CHECK(refused.out.empty());
    CHECK_THAT(refused.err, has_text("ranks cannot share") && has_text("GRIDMATE_NO_MPI=1"));
    CHECK_THAT(output_of(run_gridmate(job, {.environment = {launch, "GRIDMATE_NO_MPI=1"}})),
               has_text(",400,"));
  }
  const Words shard = perft_words({"--depth", "2", "--shard", "1/4"});
  CHECK(output_of(run_gridmate(shard, {.environment = {"SLURM_STEP_NUM_TASKS=4"}})) ==
        output_of(run_gridmate(shard)));
}

TEST_CASE("the list of subtrees adds up, and each can be counted on its own", "[cli]") {
  const ScratchFolder folder;
  const std::string list = folder.path("subtrees.csv");
  REQUIRE(run_gridmate(perft_words({"--depth", "5", "--subtrees", list})).status == 0);
  CHECK(read_file(list).starts_with("fen,depth,multiplicity,nodes,device,"));
  const std::vector<Words> rows = rows_of(read_file(list));
  REQUIRE(rows.size() == 5362);

  std::uint64_t total = 0;
  std::string suite;
  for (const Words& row : rows) {
    total += std::stoull(row[2]) * std::stoull(row[3]);
    suite += row[0] + " ;D" + row[1] + " " + row[3] + "\n";
  }
  CHECK(total == 4'865'609);
  CHECK_THAT(run_gridmate({"perft", "-", "--backend", "reference"}, {.input = suite}).err,
             has_text("5,362 stated counts checked, none wrong"));
  CHECK(run_gridmate(perft_words({"--depth", "2", "--subtrees", list, "-o", list})).status == 2);
}

TEST_CASE("the shards of a position add up", "[cli]") {
  const auto [depth, nodes, captures] =
      GENERATE(table<const char*, int, int>({{"0", 1, 0}, {"1", 48, 8}, {"3", 97'862, 17'102}}));
  int node_sum = 0;
  int capture_sum = 0;
  for (const char* shard : {"1/3", "2/3", "3/3"}) {
    const CommandResult result = run_gridmate(perft_words(
        {"--fen", "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - ;D1 48",
         "--depth", depth, "--divide", "--stats", "--shard", shard}));
    CHECK(result.status == 0);
    for (const Words& row : rows_of(result.out)) {
      node_sum += std::stoi(row[4]);
      capture_sum += std::stoi(row[5]);
    }
  }
  CHECK(node_sum == nodes);
  CHECK(capture_sum == captures);
}

TEST_CASE("the shards of a suite hold each of its rows once", "[cli]") {
  std::vector<Words> rows;
  for (int shard = 1; shard <= 7; ++shard) {
    const CommandResult result = run_gridmate(
        perft_words({"-", "--shard", std::to_string(shard) + "/7"}), {.input = kSuite});
    CHECK(result.status == (shard == 5 ? 1 : 0));
    // The columns that name the job come after all the others.
    for (const Words& row : rows_of(result.out)) rows.emplace_back(row.begin(), row.end() - 6);
  }
  CHECK(rows.size() == 7);
  CHECK(rows == rows_of(run_gridmate(perft_words({"-"}), {.input = kSuite}).out));
}

}  // namespace
}  // namespace gridmate::test
