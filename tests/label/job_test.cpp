#include <filesystem>
#include <numeric>

#include "host/label/labeller.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/command.hpp"
#include "tests/support/context.hpp"
#include "tests/support/games.hpp"
#include "tests/support/positions.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

const std::string kGames =
    "[White \"Ada\"]\n[Result \"0-1\"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n"
    "[White \"Bo\"]\n\n1. e4 e5\n2. Ke3 *\n";

struct Run {
  jobs::LabelSummary summary;
  std::string csv;
};

Run run_job(const std::string& text, const jobs::LabelRequest& options, Backend& backend,
            const JobContext& context = {}) {
  const ScratchFolder folder;
  formats::Inputs inputs({folder.write("input", text)});
  const jobs::Labeller job(options);
  const auto writer = formats::open_table_writer({folder.path("rows.csv")}, job.schema());
  const jobs::LabelSummary summary = job.run(inputs, backend, *writer, context);
  writer->finish();
  return {summary, read_file(folder.path("rows.csv"))};
}

CommandResult label(const std::string& input, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"label", "-", "--backend", "cpu"});
  return run_gridmate(arguments, {.input = input});
}

/// The CPU backend, but for one move too many in its first answer.
class Miscounting final : public Backend {
 public:
  std::string description() const override { return "miscounting"; }
  std::unique_ptr<PerftEngine> perft_engine() override { return nullptr; }
  std::unique_ptr<SearchEngine> search_engine() override { return nullptr; }
  std::unique_ptr<LabelEngine> label_engine() override { return std::make_unique<Engine>(); }

 private:
  struct Engine final : LabelEngine {
    std::vector<Labels> label(std::span<const Position> positions) override {
      std::vector<Labels> labels = honest->label(positions);
      ++labels.at(0).legal_moves;
      return labels;
    }

    std::vector<Replay> replay(const Games& games, Plies* plies) override {
      std::vector<Replay> replays = honest->replay(games, plies);
      ++(plies ? plies->labels.at(1) : replays.at(0).labels).legal_moves;
      return replays;
    }

    std::unique_ptr<LabelEngine> honest = open_backend({BackendKind::kCpu})->label_engine();
  };
};

BACKEND_TEST_CASE("rows depend on neither the backend nor the chunks", "[label]") {
  const std::string text = to_pgn(random_games(3, 20, 60)) + kGames;
  const auto backend = open_backend(options);
  const auto reference = open_backend({BackendKind::kReference});
  for (jobs::LabelRequest job :
       {jobs::LabelRequest{}, {.per_ply = true}, {.per_ply = true, .unique = true}}) {
    const std::string expected = run_job(text, job, *reference).csv;
    CHECK_THAT(expected, has_text("illegal_move"));
    for (const std::size_t chunk_bytes : {0, 1, 5000}) {
      job.chunk_bytes = chunk_bytes;
      CHECK((run_job(text, job, *backend).csv == expected));
    }
  }
}

TEST_CASE("verification names the record and both answers", "[label]") {
  Miscounting backend;
  const auto found = run_job(kKings + "\n" + kKings, {.verify = 1}, backend).summary.verification;
  CHECK(found.checked == 2);
  REQUIRE(found.mismatches == 1);
  for (const char* part : {"input:1", "legal_moves=6", "legal_moves=5"}) {
    CHECK_THAT(found.examples.at(0).text(), has_text(part));
  }
  for (const bool per_ply : {false, true}) {
    const auto games = run_job(kGames, {.per_ply = per_ply, .verify = 0.5}, backend).summary;
    CHECK(games.verification.checked == 1);
    CHECK(games.verification.mismatches == 1);
  }
}

TEST_CASE("distinct positions and games are the same in any memory", "[label]") {
  const ScratchFolder scratch;
  const auto backend = open_backend({BackendKind::kCpu});
  const std::string some = to_pgn(random_games(4, 250, 60));
  const std::string text = some + kGames + to_pgn(random_games(5, 600, 4)) + some;
  for (const jobs::LabelRequest& request :
       {jobs::LabelRequest{.columns = {"fen", "in_check", "draws", "error"},
       .per_ply = true,
       .unique = true,
       .scratch = scratch.path()},
        {.unique_games = true, .scratch = scratch.path()}}) {
    const Run small = run_job(text, request, *backend, {.memory = 20'000});
    CHECK(small.csv == run_job(text, request, *backend).csv);
    CHECK(small.summary.rows > 600);
  }
  CHECK(std::filesystem::is_empty(scratch.path()));
}

BACKEND_TEST_CASE("rows that repeat a long tag are made in turns", "[label]") {
  struct Measuring final : formats::TableWriter {
    formats::EncodedRows encode(const formats::Table& table) const override {
      return {.table = table};
    }
    void write(formats::EncodedRows rows) override {
      largest = std::max(largest, rows.table.row_count());
      for (std::size_t row = 0; row < rows.table.row_count(); ++row)
        plies.push_back(rows.table[0].int_at(row));
    }
    void finish() override {}

    std::size_t largest = 0;
    std::vector<std::int64_t> plies;
  };
  std::string text = "[Long \"" + std::string(20'000, 'x') + "\"]\n";
  for (int round = 0; round < 25; ++round) text += "Nf3 Nf6 Ng1 Ng8 ";
  const ScratchFolder folder;
  formats::Inputs inputs({folder.write("input", text + "*\n\n[Long \"no\"]\n1. e4 *\n")});
  Measuring writer;
  const jobs::Labeller job({.columns = {"ply"}, .tags = {"Long"}, .per_ply = true});
  CHECK(job.run(inputs, *open_backend(options), writer, {.memory = 1 << 20}).rows == 103);
  CHECK(writer.largest < 10);
  std::vector<std::int64_t> expected(103);
  std::iota(expected.begin(), expected.end() - 2, 0);
  expected.back() = 1;
  CHECK(writer.plies == expected);
}

TEST_CASE("a search for helpmates keeps within its memory, or says that it cannot", "[label]") {
  const std::string text = "4k3/8/8/8/8/8/P7/4K3 w - -\n4k3/p7/8/8/8/8/8/4KN2 w - -\n";
  const jobs::LabelRequest full{.winnability = WinnabilityMode::kFull};
  const auto cpu = open_backend({BackendKind::kCpu});
  const std::string expected = run_job(text, full, *cpu).csv;
  std::size_t memory = 1 << 10;
  for (bool fits = false; !fits; memory += memory / 2) {
    try {
      const std::string found = run_job(text, full, *cpu, {.memory = memory}).csv;
      CHECK(found == expected);
      fits = true;
    } catch (const Error& error) {
      REQUIRE_THAT(error.what(), has_text("raise memory or lower budget"));
    }
  }
  CHECK(memory > 2 << 10);
  CHECK(memory < jobs::kDefaultBudget * winnability::kSearchBytesPerPosition);
}

TEST_CASE("a search tells its progress within one batch, and stops there", "[label]") {
  std::string text;
  for (int line = 0; line < 20; ++line) text += kKings + "\n";
  const auto cpu = open_backend({BackendKind::kCpu});
  Listener listener;
  run_job(text, {.mate = 3}, *cpu, listener.context());
  std::set<double> shares;
  double positions = 0;
  for (const Progress& progress : listener.progress) {
    shares.insert(progress.share.value_or(0));
    positions += progress.amount;
  }
  CHECK(shares.size() > 20);
  CHECK(*shares.rbegin() == Approx(1));
  CHECK(positions == Approx(20));

  std::stop_source stop;
  std::atomic<double> reached = 0;
  const auto stop_early = [&](const Progress& progress) {
    if ((reached = progress.share.value_or(0)) > 0) stop.request_stop();
  };
  CHECK_THROWS_AS(
      run_job(text, {.mate = 3}, *cpu, {.stop = stop.get_token(), .on_progress = stop_early}),
      Stopped);
  CHECK(reached < 0.5);
}

TEST_CASE("label gives a row for each game, and names a bad move", "[label][cli]") {
  const CommandResult result = label(
      kGames, {"--columns", "index,line,plies,outcome,result,declared,error", "--tags", "White"});
  CHECK(result.status == 0);
  CHECK(result.out ==
        "index,line,plies,outcome,result,declared,error,tag_White\n"
        "1,1,4,checkmate,0-1,0-1,,Ada\n"
        "2,6,,,,,illegal_move: 'Ke3' at ply 3 (line 9),Bo\n");
  for (const char* part : {"2 games", "on cpu", "checkmate", "-:6: illegal_move"}) {
    CHECK_THAT(result.err, has_text(part));
  }
}

TEST_CASE("label has columns on request", "[label][cli]") {
  CHECK(label("1. e4 {[%eval -0.25] [%clk 1:00:02.5]} e5 {[%eval #-3]} *",
              {"--per-ply", "--columns", "ply,uci,san,clock,eval_cp,eval_mate"})
            .out ==
        "ply,uci,san,clock,eval_cp,eval_mate\n0,e2e4,e4,3602.5,-25,\n1,e7e5,e5,,,-3\n2,,,,,\n");
  CHECK(label("k7/8/8/8/8/8/P7/7K b - -", {"--columns", "moves,white_pawns,white_king,black_king"})
            .out ==
        "moves,white_pawns,white_king,black_king\na8a7 a8b7 a8b8,256,128,72057594037927936\n");
  CHECK(label("1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 -- 4. -- Nc6 *",
              {"--per-ply", "--unique", "--columns", "ply"})
            .out == "ply,count\n0,2\n1,3\n2,1\n3,1\n6,1\n8,1\n");
}

TEST_CASE("label's exit status tells a failed check from a failed job", "[label][cli]") {
  CHECK(label(kGames, {"--verify", "all"}).status == 0);
  CHECK(label(kGames, {"--strict"}).status == 1);
  CHECK(label("", {}).status == 2);
  CHECK_THAT(label(kKings, {"--columns", "fne"}).err, has_text("no column 'fne'"));
  CHECK_THAT(label(kKings, {"--columns", "san"}).err, has_text("needs --per-ply"));

  const ScratchFolder folder;
  const std::string output = folder.write("rows.csv", "precious");
  CHECK(label("nonsense", {"-o", output}).status == 2);
  CHECK(read_file(output) == "precious");
}

}  // namespace
}  // namespace gridmate::test
