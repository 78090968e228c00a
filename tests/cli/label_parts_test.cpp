#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <map>

#include "host/formats/bytes/codec.hpp"
#include "host/label/parts/saved.hpp"
#include "host/system/disk_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/command.hpp"
#include "tests/support/games.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using Files = std::map<std::string, std::string>;

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// Some parts' worth of games, of which the last has an illegal move.
const std::string& games() {
  static const std::string text = to_pgn(random_games(5, 300, 100)) + "[A \"\"]\n1. e5 *\n";
  return text;
}

std::string after_first_line(const std::string& text) { return text.substr(text.find('\n') + 1); }

struct Job {
  ScratchFolder scratch;
  std::string input = scratch.write("games.pgn", games());
  Words words{"label", input, "--backend", "cpu", "--columns", "fen,plies,outcome"};

  Words into(const std::string& name) const { return words + Words{"-o", scratch.path(name)}; }

  /// Those that a reader of datasets sees.
  Files files(const std::string& name) const {
    Files found;
    if (!scratch.has(name)) return found;
    for (const auto& entry : fs::directory_iterator(scratch.path(name))) {
      const std::string file = entry.path().filename();
      if (file[0] != '.') found[file] = read_file(entry.path());
    }
    return found;
  }

  std::string rows(const std::string& name) const {
    std::string all;
    for (const auto& [file, csv] : files(name)) all += after_first_line(csv);
    return all;
  }

  std::string rows_of_single_run() const {
    std::string rows = after_first_line(output_of(run_gridmate(words)));
    REQUIRE_FALSE(rows.empty());
    return rows;
  }

  /// Runs it to its end, into a folder that gets several parts.
  Files finish(const std::string& name, const Words& more = {}) const {
    REQUIRE(run_gridmate(into(name + "/") + more).status == 0);
    Files parts = files(name);
    REQUIRE(parts.size() > 1);
    return parts;
  }
};

/// Runs `script` in a shell, with the command of gridmate as "$@".
CommandResult run_script(const std::string& script, const Words& arguments,
                         const CommandSetup& setup = {}) {
  return run_program(Words{"bash", "-c", script, "bash", built_program()} + arguments, setup);
}

void check_refusal(const CommandResult& result, const std::string& reason) {
  CHECK(result.status == 2);
  CHECK_THAT(result.err, has_text(reason));
  CHECK(std::ranges::count(result.err, '\n') == 1);
}

TEST_CASE("parts hold the rows of a single run, and have its summary", "[parts][cli]") {
  Job job;
  job.words = job.words + Words{job.scratch.write("empty", ""), job.scratch.write("b", "1. d4 *")};
  const CommandResult single = run_gridmate(job.words);
  const CommandResult parts = run_gridmate(job.into("out/"));
  REQUIRE(parts.status == 0);
  CHECK(job.files("out").size() > 4);
  CHECK((job.rows("out") == job.rows_of_single_run()));
  const auto problems = [](const std::string& err) { return err.substr(err.find("gridmate: ")); };
  CHECK(problems(parts.err) == problems(single.err));
  CHECK_THAT(parts.err, has_text(single.err.substr(0, single.err.find(" in "))));
}

TEST_CASE("parts have the format that is asked for", "[parts][cli]") {
  Job job;
  job.words.back() = "index,line";
  CHECK(job.finish("a", {"--format", "jsonl"})
            .at("part-00001.jsonl")
            .starts_with("{\"index\":1,\"line\":1}\n"));
  REQUIRE(run_gridmate(job.into("b.tsv.gz/") + Words{"--part-size", "1G"}).status == 0);
  CHECK(job.files("b.tsv.gz").size() == 1);
  CHECK(job.files("b.tsv.gz").at("part-00001.tsv.gz").starts_with("\x1f\x8b"));
}

TEST_CASE("shards share a folder, or follow one another in streams", "[parts][cli]") {
  const Job job;
  const std::string expected = job.rows_of_single_run();
  CHECK(run_script(R"(for i in 1 2 3; do "$@" --shard $i/3 & pids+=($!); done
                      for pid in "${pids[@]}"; do wait $pid || exit; done)",
                   job.into("out"))
            .status == 0);
  CHECK((job.rows("out") == expected));
  const std::string count = std::to_string(job.files("out").size());
  CHECK_THAT(run_gridmate(job.into("out")).err, has_text("resumed " + count + " of " + count));

  std::string rows;
  for (int shard = 1; shard <= 12; ++shard) {
    const CommandResult result =
        run_gridmate(job.words + Words{"--shard", std::to_string(shard) + "/12"});
    CHECK(result.status == 0);
    rows += after_first_line(result.out);
  }
  CHECK((rows == expected));
}

TEST_CASE("index and line are those of the uncut run, however it is cut", "[parts][mpi]") {
  Job job;
  std::string frames;
  for (std::size_t start = 0; start < games().size(); start += 50'000)
    frames += formats::kZstd.compress_frame(games().substr(start, 50'000)).view();
  std::string table = "id,fen\n";
  for (int row = 0; row < 2000; ++row) table += "\"two\nlines\",4k3/8/8/8/8/8/8/4K3 w - -\n";
  job.words.back() = "index,line,error";
  job.words =
      job.words + Words{job.scratch.write("b.pgn.zst", frames), job.scratch.write("c.csv", table)};
  const std::string expected = job.rows_of_single_run();
  const CommandResult in_order = run_gridmate(job.into("out/"));
  CHECK((job.rows("out") == expected));
  CHECK_THAT(in_order.err, !has_text("counting"));
  const std::string said = run_gridmate(job.words).err;
  CHECK_THAT(in_order.err, has_text(said.substr(said.find("gridmate: "))));

  fs::remove(job.scratch.path("out/part-00003.csv"));
  CHECK_THAT(run_gridmate(job.into("out/")).err, !has_text("counting"));
  CHECK((job.rows("out") == expected));

  std::string rows;
  for (int shard = 7; shard >= 1; --shard) {
    const Words share{"--shard", std::to_string(shard) + "/7"};
    CHECK(run_gridmate(job.into("shards/") + share).status == 0);
    rows.insert(0, after_first_line(output_of(run_gridmate(job.words + share))));
  }
  CHECK((rows == expected));
  CHECK((job.rows("shards") == expected));
  if (!has_mpi()) return;
  CHECK(run_on_ranks(3, job.into("ranks")).status == 0);
  CHECK((job.rows("ranks") == expected));
}

TEST_CASE("records are counted ahead only for a job that uses their places", "[parts][cli]") {
  Job job;
  const Words last{"--shard", "4/4"};
  CHECK_THAT(run_gridmate(job.words + last).err, has_text("[lines count within this shard]"));
  CHECK_THAT(run_gridmate(job.into("plain/") + last).err, !has_text("counting"));

  job.words = job.words + Words{"--where", "index>290", "--unique-games"};
  job.finish("tested");
  CHECK((job.rows("tested") == job.rows_of_single_run()));
}

TEST_CASE("old parts are made again if they have a column since corrected", "[parts][cli]") {
  Job job;
  const bool has_index = GENERATE(false, true);
  job.words.back() = has_index ? "index,plies" : "plies";
  const Files whole = job.finish("out");
  const store::PartFiles files(job.scratch.path("out"), ".csv", whole.size());
  store::Findings old = files.find(1).value_or(store::Findings{});
  old.version = 3;
  store::PartFiles::Draft draft = files.draft(1);
  fs::copy(job.scratch.path("out/part-00002.csv"), draft.path());
  files.save(std::move(draft), old);

  const std::string said = run_gridmate(job.into("out/")).err;
  CHECK_THAT(said, has_text("resumed " + std::to_string(whole.size() - has_index) + " of"));
  CHECK(has_index == (said.find("making 1 part again") != std::string::npos));
  CHECK((job.files("out") == whole));
}

TEST_CASE("a correction makes only those parts stale that it can change", "[parts]") {
  const auto is_stale = [](const char* column, jobs::LabelRequest request = {},
                           const char* path = "a.pgn", int version = 3) {
    request.columns = {column};
    const jobs::LabelColumns columns(request, false);
    return jobs::Staleness(request, columns).reason({path}, {.version = version}, 0).has_value();
  };
  CHECK(is_stale("outcome"));
  CHECK_FALSE(is_stale("outcome", {}, "a.pgn", 4));
  CHECK_FALSE(is_stale("outcome", {.winnability = WinnabilityMode::kQuick}));
  CHECK(is_stale("key"));
  CHECK_FALSE(is_stale("game_key"));
  CHECK(is_stale("fen", {.where = "speed='blitz'"}));
  CHECK_FALSE(is_stale("fen", {.where = "tag_Event = 'speed chess'"}));
  CHECK(is_stale("fen", {.where = "tag_WhiteElo > tag_BlackElo"}));
  CHECK_FALSE(is_stale("fen", {.where = "tag_WhiteElo > 2000"}));
  CHECK(is_stale("declared", {}, "a.csv"));
  CHECK_FALSE(is_stale("declared"));
}

TEST_CASE("a part is stale once a Syzygy table has been swapped", "[parts]") {
  const ScratchFolder folder;
  folder.write("KQvK.rtbw", "a table, and then its own checksum");
  const jobs::LabelRequest request{.columns = {"fen"}, .syzygy = folder.path()};
  const jobs::LabelColumns columns(request, false);
  const std::uint64_t before = jobs::checksum_of_tables(request);
  const auto is_stale = [&](std::optional<std::uint64_t> tables, std::int64_t written = 0) {
    return jobs::Staleness(request, columns).reason({}, {.written = written}, tables).has_value();
  };
  CHECK_FALSE(is_stale(before));
  fs::rename(folder.path("KQvK.rtbw"), folder.path("KRvK.rtbw"));
  CHECK(is_stale(before));
  CHECK(is_stale(std::nullopt));
  CHECK_FALSE(is_stale(std::nullopt, INT64_MAX));
}

TEST_CASE("a part that has failed --verify is labelled again", "[parts][cli]") {
  const Job job;
  const Words command = job.into("out/") + Words{"--verify", "0.1"};
  const Files whole = job.finish("out", {"--verify", "0.1"});
  const store::PartFiles files(job.scratch.path("out"), ".csv", whole.size());
  jobs::PartSummary summary =
      jobs::to_summary(files.find(1).value_or(store::Findings{})).value_or(jobs::PartSummary{});
  REQUIRE(summary.games > 0);
  summary.verification.add_mismatch({}, 1, "a wrong answer");
  store::PartFiles::Draft draft = files.draft(1);
  fs::copy(job.scratch.path("out/part-00002.csv"), draft.path());
  files.save(std::move(draft), jobs::to_findings(summary));

  const CommandResult again = run_gridmate(command);
  CHECK(again.status == 0);
  CHECK_THAT(again.err, has_text("resumed " + std::to_string(whole.size() - 1) + " of"));
  CHECK((job.files("out") == whole));
}

TEST_CASE("a part that cannot be saved fails the job, even the last", "[parts][cli]") {
  const Job job;
  const Files whole = job.finish("out");
  const std::string last = whole.rbegin()->first;
  const std::string receipt = job.scratch.path("out/." + fs::path(last).stem().string() + ".done");
  fs::remove(job.scratch.path("out/" + last));
  fs::remove(receipt);
  fs::create_directory(receipt);
  check_refusal(run_gridmate(job.into("out/") + Words{"--quiet"}), "cannot write " + receipt);
  CHECK(job.files("out").size() == whole.size() - 1);
}

TEST_CASE("a resume redoes what is not complete, and judges the whole job", "[parts][cli]") {
  const Job job;
  const Words command = job.into("out/") + Words{"--strict", "--verify", "0.1"};
  const CommandResult first = run_gridmate(command);
  CHECK(first.status == 1);
  const Files whole = job.files("out");
  REQUIRE(whole.size() > 5);

  fs::remove(job.scratch.path("out/part-00001.csv"));
  fs::resize_file(job.scratch.path("out/part-00002.csv"), 100);
  fs::resize_file(job.scratch.path("out/.part-00003.done"), 60);
  job.scratch.write("out/part-00004.csv", std::string(whole.at("part-00004.csv").size(), '\0'));
  job.scratch.write("out/part-00005.csv", whole.at("part-00005.csv"));
  job.scratch.write("out/.part-00001.0badcafe.draft.partial", "fen,pl");
  const CommandResult second = run_gridmate(command);
  CHECK(second.status == 1);
  CHECK_THAT(second.err, has_text("resumed " + std::to_string(whole.size() - 4) + " of " +
                                  std::to_string(whole.size()) + " parts"));
  CHECK_THAT(after_first_line(first.err), has_text("illegal_move"));
  CHECK(after_first_line(after_first_line(second.err)) == after_first_line(first.err));
  CHECK((job.files("out") == whole));
  CHECK(!job.scratch.has("out/.part-00001.0badcafe.draft.partial"));
}

TEST_CASE("a folder of another job, or in use, is refused", "[parts][cli]") {
  const Job job;
  const Files whole = job.finish("out");
  check_refusal(run_gridmate(job.into("out") + Words{"--mate", "1"}), "--mate has changed");
  check_refusal(run_gridmate(job.into("out") + Words{"--where", "in_check"}),
                "--where has changed from none to in_check");
  job.finish("unique", {"--unique"});
  check_refusal(run_gridmate(job.into("unique")), "--unique has changed from true to none");
  check_refusal(run_gridmate(job.into("out") + Words{"--tags", "White"}), "columns has changed");
  check_refusal(run_gridmate(job.into("out") + Words{"--format", "tsv"}), "from .csv to .tsv");
  check_refusal(run_gridmate(job.into("out") + Words{job.input}), "number of inputs");
  {
    const system::DiskFile manifest(job.scratch.path("out/.gridmate-manifest"), O_RDWR);
    manifest.lock(1);  // that of the first part
    check_refusal(run_gridmate(job.into("out")), "in use");
    CHECK(run_gridmate(job.into("out") + Words{"--shard", "2/2"}).status == 0);
  }
  fs::last_write_time(job.input, fs::last_write_time(job.input) + std::chrono::seconds(5));
  check_refusal(run_gridmate(job.into("out")), "modification time of " + job.input);
  fs::remove(job.scratch.path("out/.gridmate-manifest"));
  check_refusal(run_gridmate(job.into("out")), "manifest is missing");
  CHECK((job.files("out") == whole));

  for (const auto& [name, rows] : whole) fs::remove(job.scratch.path("out/" + name));
  CHECK(run_gridmate(job.into("out")).status == 0);
}

TEST_CASE("what cannot be done in parts is refused", "[parts][cli]") {
  const Job job;
  const std::string out = job.scratch.path("out/");
  check_refusal(run_gridmate({"label", "-", "-o", out}), "standard input");
  check_refusal(run_gridmate({"label", job.scratch.path(), "-o", out}), "in the input folder");
  check_refusal(run_gridmate(job.words + Words{"--unique", "--shard", "1/2"}), "--unique");
  check_refusal(run_gridmate(job.words + Words{"--part-size", "1M"}), "--part-size needs");
  CHECK(!job.scratch.has("out"));
}

TEST_CASE("a full disk leaves no part that is not whole", "[parts][cli]") {
  const Job job;
  const Words command = job.into("out/") + Words{"--part-size", "64K"};
  check_refusal(run_script(R"(ulimit -f 2; "$@")", command), "cannot write");
  CHECK(job.files("out").empty());
  CHECK(run_gridmate(command).status == 0);
  CHECK((job.rows("out") == job.rows_of_single_run()));
}

TEST_CASE("parts survive signals and kills", "[parts][cli]") {
  Job job;

  job.words.emplace_back("--per-ply");
  const Files whole = job.finish("whole");

  REQUIRE(whole.size() > 10);
  fs::create_directory(job.scratch.path("out"));
  fs::copy(job.scratch.path("whole/.gridmate-manifest"), job.scratch.path("out"));

  for (const int signal : {SIGTERM, SIGKILL, SIGINT, SIGKILL}) {
    const auto awaited = std::next(whole.begin(), std::ssize(job.files("out")));
    // Nothing reads this pipe, so the run cannot get past the receipt of the part after the next.
    const std::string barrier = job.scratch.path(
        "out/." + fs::path(std::next(awaited, 2)->first).stem().string() + ".done");
    REQUIRE(mkfifo(barrier.c_str(), S_IRWXU) == 0);
    const auto interrupt = [&](pid_t run) {
      if (wait_until(run, [&] { return job.scratch.has("out/" + awaited->first); }))
        kill(run, signal);
    };
    CHECK(run_gridmate(job.into("out/"), {.meanwhile = interrupt}).status ==
          (signal == SIGKILL ? 137 : 3));
    fs::remove(barrier);
    const Files parts = job.files("out");
    CHECK(parts.contains(awaited->first));
    CHECK(std::ranges::includes(whole, parts));
  }
  const std::string resumed = "resumed " + std::to_string(job.files("out").size()) + " of";
  CHECK_THAT(run_gridmate(job.into("out/")).err, has_text(resumed));
  CHECK((job.files("out") == whole));
}

TEST_CASE("one rank and three write the same parts", "[parts][mpi]") {
  if (!has_mpi()) return;
  const Job job;
  CHECK(run_on_ranks(1, job.into("one")).status == 0);
  const CommandResult three = run_on_ranks(3, job.into("three") + Words{"--strict"});
  CHECK(three.status == 1);
  CHECK_THAT(three.err, has_text("3 ranks"));
  const std::size_t summary = three.err.find("301 games");
  REQUIRE(summary != std::string::npos);
  CHECK(three.err.rfind("301 games") == summary);
  CHECK((job.files("one") == job.files("three")));
  CHECK((job.rows("three") == job.rows_of_single_run()));
  check_refusal(run_on_ranks(2, job.into("rows.csv")), "name a folder");
}

TEST_CASE("repeats are dropped across parts and ranks", "[parts][mpi]") {
  Job job;
  job.scratch.write("games.pgn", games() + "\n" + to_pgn(random_games(6, 40, 30)) + games());
  job.words = {"label",
               job.input,
               "--backend",
               "cpu",
               "--per-ply",
               "--unique",
               "--unique-games",
               "--columns",
               "fen,ply,draws",
               "--where",
               "ply < 40 or ply is null",
               "--memory",
               "1M"};
  const Files whole = job.finish("out");
  CHECK((job.rows("out") == job.rows_of_single_run()));
  CHECK_FALSE(job.scratch.has("out/.gridmate-survey"));
  fs::remove(job.scratch.path("out/part-00002.csv"));
  CHECK((job.finish("out") == whole));
  if (!has_mpi()) return;
  CHECK(run_on_ranks(3, job.into("three")).status == 0);
  CHECK((job.files("three") == whole));
}

TEST_CASE("a folder of version 1 is resumed", "[parts][cli]") {
  const ScratchFolder scratch;
  scratch.write("a.fen", "4k3/8/8/8/8/8/8/4K3 w - -\nx\n");
  scratch.write("out/part-00001.csv", "legal_moves\n5\n\"\"\n");
  scratch.write("out/.gridmate-manifest",
                "the version of gridmate's parts\t1\n"
                "the number of inputs\t1\n"
                "input 1\ta.fen\n"
                "the size of a.fen\t28\n"
                "the modification time of a.fen\t1000000000\n"
                "--fen-column\t\n"
                "--chess960\tfalse\n"
                "--per-ply\tfalse\n"
                "--winnability\t\n"
                "--budget\t250000\n"
                "--mate\t0\n"
                "--syzygy\t\n"
                "--verify\t0\n"
                "the list of columns\tlegal_moves\n"
                "the format\t.csv\n"
                "--part-size\t16384\n"
                "the number of parts\t1\n"
                "the checksum of the cuts\t9119606786101559785\n");
  const std::string receipt =
      "Z3JpZG1hdGUgcGFydCAxCgERAAAAAAAAAFOA+bfAevQYUNP/iXS/fiQAAAAAAAAAAAIAAAAAAAAAAQAAAAAAAAAA"
      "AAAAAAAAAAIAAAAAAAAAAgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
      "AAAAAAAAAAAAAAAAAAEAAAAAAAAABwAAAAAAAABiYWRfZmVuAQAAAAAAAAAnAAAAAAAAAGEuZmVuOjI6IGJhZF9m"
      "ZW46ICd4JyBpcyBub3QgYSBwb3NpdGlvbgAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
      "AAAAAAAAAAAAAAAAAAAAIDU0N2FjOGEyMzQ3ZTYxY2U=";
  const CommandResult result =
      run_script(R"(cd "$FOLDER" && touch -d @1 a.fen && base64 -d >out/.part-00001.done && "$@")",
                 {"label", "a.fen", "--columns", "legal_moves", "-o", "out"},
                 {.input = receipt, .environment = {"FOLDER=" + scratch.path()}});
  for (const char* part : {"resumed 1 of 1 parts", "2 positions", "a.fen:2: bad_fen"}) {
    CHECK_THAT(result.err, has_text(part));
  }
}

}  // namespace
}  // namespace gridmate::test
