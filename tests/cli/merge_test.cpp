#include <fmt/format.h>

#include "host/perft/rows.hpp"
#include "host/perft/shards/stamp.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/tables.hpp"

namespace gridmate::test {
namespace {

using Words = std::vector<std::string>;

constexpr const char* kSuiteToShare =
    R"(8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - ;D1 14 ;D3 2812 ;id "a, b"
not a position
7k/5Q2/6K1/8/8/8/8/8 b - - ;D3 0
4k3/8/8/8/8/8/8/4K3 w - - ;D2 25
)";

class ShardedJob {
 public:
  explicit ShardedJob(Words job, std::string input = "")
      : job_(std::move(job)), input_(std::move(input)) {}

  std::string rows(const Words& more = {}) const {
    Words words{"perft", "--backend", "cpu"};
    words.insert(words.end(), job_.begin(), job_.end());
    words.insert(words.end(), more.begin(), more.end());
    return output_of(run_gridmate(words, {.input = input_}));
  }

  std::string shard(int number, int count, const char* extension = ".csv") const {
    std::string path = folder.path(fmt::format("{}-of-{}{}", number, count, extension));
    rows({"--shard", fmt::format("{}/{}", number, count), "-o", path});
    return path;
  }

  ScratchFolder folder;

 private:
  Words job_;
  std::string input_;
};

CommandResult merged(Words files) {
  files.insert(files.begin(), "merge");
  return run_gridmate(files);
}

void check_not_merged(const Words& files, const std::string& reason, int status = 1) {
  const CommandResult result = merged(files);
  CHECK(result.status == status);
  CHECK(result.out.empty());
  CHECK_THAT(result.err, has_text(reason));
}

TEST_CASE("merged shards are the rows of the whole job, in any formats", "[cli][merge]") {
  const ShardedJob job(
      GENERATE(
          Words{"--max-depth", "3", "--stats"}, Words{"--depth", "1", "--divide", "--stats"},
          Words{"--fen", "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", "--max-depth", "6", "--unique"},
          Words{"-", "--tags", "id", "--unique"}, Words{"-", "--depth", "2", "--divide"}),
      kSuiteToShare);
  // The last has no record of the suite.
  const Words files = {job.shard(2, 5, ".tsv"), job.shard(1, 5, ".jsonl"),
                       job.shard(4, 5, ".csv.zst"), job.shard(3, 5), job.shard(5, 5, ".jsonl")};
  CHECK(output_of(merged(files)) == job.rows());
  CHECK(output_of(merged({job.folder.path(), "--format", "jsonl"})) ==
        job.rows({"--format", "jsonl"}));
}

TEST_CASE("shards that are not a whole set are refused", "[cli][merge]") {
  const ShardedJob job({"--depth", "3", "--divide"});
  const std::string first = job.shard(1, 2);
  const std::string second = job.shard(2, 2);
  CHECK_THAT(merged({first, second}).err, has_text("sum at depth 3: 8902\n"));
  check_not_merged({first}, "no file has a row of shard 2 of 2");
  check_not_merged({first, second, first}, "1-of-2.csv:2: shard 1 of 2 is there twice");
  check_not_merged({first, job.shard(2, 3)}, "2-of-3.csv:2: of another job: it is one of 3 shards");
  for (const Words& other : {Words{"--depth", "4", "--divide"}, Words{"--depth", "3"},
                             Words{"--depth", "3", "--divide", "--no-hash"},
                             Words{"--depth", "3", "--divide", "--moves", "e2e4"}}) {
    check_not_merged({first, ShardedJob(other).shard(2, 2)}, "2-of-2.csv:2: of another job");
  }

  const std::string text = read_file(second);
  const auto with = [&](const std::string& changed) {
    return Words{first, job.folder.write("changed.csv", changed)};
  };
  check_not_merged(with(text.substr(0, text.size() - 3)), "changed.csv:21: the row is cut off");
  check_not_merged(with(text.substr(0, text.rfind("\n1,"))),
                   "shard 2 of 2 has only 19 of its 20 rows");
  Csv table(text);
  table.at(3, "nodes") += "0";
  table.at(3, "nodes")[0] = '1';
  check_not_merged(with(table.text()), "changed.csv:5: the row does not fit its check");
  table.keep_columns(8);
  check_not_merged(with(table.text()), "changed.csv: there is no column job", 2);
  check_not_merged(with(job.rows({"--shard", "2/2", "--format", "table"})), "changed.csv:", 2);
}

TEST_CASE("a shard that a spreadsheet has saved again still merges", "[cli][merge]") {
  const ShardedJob job({"-"},
                       "4k3/8/8/8/8/8/8/4K3 w - - ;D1 5 ;D5 7922\n7k/8/8/8/8/8/8/K7 w - - ;D1 3");
  Csv table(read_file(job.shard(1, 2)));
  table.header[3] = "Nodes";
  table.at(1, "Nodes") = "7,922";
  table.at(1, "expected") = "7922.0";
  table.at(1, "match") = "TRUE";
  std::ranges::reverse(table.rows);
  const std::string saved = job.folder.write("saved.csv", "\xef\xbb\xbf" + table.text(';', "\r\n"));
  CHECK(output_of(merged({saved, job.shard(2, 2)})) == job.rows());
}

TEST_CASE("the shards of a suite of several batches must have one input to its end",
          "[cli][merge]") {
  std::string batch;  // of 32,768 rows
  for (int line = 0; line < 2048; ++line) batch += "7k/8/8/8/8/8/8/KR6 w - - ;D1 15 ;D0 1\n";
  const auto shard = [&](int number, const std::string& more) {
    return ShardedJob({"-", "--divide"}, batch + more)
        .rows({"--shard", fmt::format("{}/2", number)});
  };
  const ScratchFolder folder;
  const std::string ending = "7k/8/8/8/8/8/8/K7 w - - ;D0 1\n7k/8/8/8/8/8/8/K7 w - - ;D0 1\n";
  const std::string second = shard(2, ending);
  const std::string first = folder.write("1.csv", shard(1, ending));
  CHECK(merged({first, folder.write("2.csv", second)}).status == 0);
  check_not_merged(
      {folder.write("other.csv", shard(1, "6k1" + ending.substr(2))), folder.path("2.csv")},
      "inputs differ before it");
  check_not_merged(
      {first, folder.write("cut.csv", second.substr(0, second.rfind('\n', second.size() - 2)))},
      "missing: 1 of the job's");
}

TEST_CASE("distinct positions add up, and a sum past 2^128 is an error", "[cli][merge]") {
  const ScratchFolder folder;
  for (const std::uint32_t shard : {0U, 1U}) {
    const jobs::PerftRequest request{.unique = true, .shard = Shard{shard, 2}};
    std::vector<jobs::PerftCase> cases;
    for (const Count nodes : {Count{7}, Count{1} << 127}) {
      cases.push_back({.index = 1,
                       .position = kStartPosition,
                       .depth = 9,
                       .trees = {{.counts = {nodes}, .unique = 2 + shard}}});
    }
    jobs::Stamper stamper(request, true, 1);
    stamper.stamp(cases, true);
    const jobs::PerftRows rows(request, false);
    const auto writer =
        formats::open_table_writer({folder.path(std::to_string(shard) + ".csv")}, rows.schema());
    writer->append(rows.tabulate(cases));
    writer->finish();
  }
  CHECK_THAT(output_of(merged({folder.path()})),
             has_text(",9,14,5,,,\n") && has_text(",9,,5,,,overflow: "));
}

}  // namespace
}  // namespace gridmate::test
