#include "host/perft/tasks/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <random>

#include "host/system/checksum.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/command.hpp"
#include "tests/support/context.hpp"
#include "tests/support/forgery.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

using Words = std::vector<std::string>;

constexpr const char* kJournal = "saved/perft.journal";
constexpr const char* kNodesAt6 = ",6,119060324,";
constexpr const char* kNodesAt7 = ",7,3195901860,";

/// Written by format version 1, which every later release must open.
constexpr const char* kJournalOfVersion1 =
    R"(gridmate-perft-checkpoint 1;first position=rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1;first depth=7;--divide=off;--stats=off;--unique=off;--no-hash=off;--subtrees=off;--shard=1/1 6961bcd73e1b0085
1 72078 945dfec30c7f695f 0 911 vm/cpu 40805830 e61ce76766a1a381
1 72078 945dfec30c7f695f 911 4555 vm/cpu 199350967 7bc393b316d17cd9
1 72078 945dfec30c7f695f 19131 72078 vm/cpu 2299283879 cbd9a41d5fb76552
)";

/// Likewise for version 2. Its fingerprint pins the slices.
constexpr const char* kJournalOfVersion2 =
    R"(gridmate-perft-checkpoint 2;first position=rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1;first depth=7;--divide=off;--stats=off;--unique=off;--no-hash=off;--subtrees=off;--shard=1/1 fd6ead2957747600
1 240 397923bc93373928 3 14 vm/cpu 137987413 17f1aa502110339a
1 240 397923bc93373928 58 234 vm/cpu 2327778076 7516556d1e7ce8ff
)";

class SavedJob {
 public:
  explicit SavedJob(Words arguments) : arguments_(std::move(arguments)) {
    arguments_.insert(arguments_.begin(), {"perft", "--backend", "cpu", "--threads", "1",
                                           "--checkpoint", folder.path("saved")});
  }

  Words with(const Words& more = {}) const {
    Words words = arguments_;
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  CommandResult run(const CommandSetup& setup = {}) const { return run_gridmate(with(), setup); }

  std::string journal() const {
    return folder.has(kJournal) ? read_file(folder.path(kJournal)) : "";
  }

  std::ptrdiff_t entries() const { return std::ranges::count(journal(), '\n'); }

  /// Sends a signal some microseconds after the journal has grown by some entries.
  CommandSetup interrupted(int signal, int more_entries, unsigned microseconds = 0) const {
    return {.meanwhile = [=, this, wanted = entries() + more_entries](pid_t program) {
      if (!wait_until(program, [&] { return entries() >= wanted; })) return;
      usleep(microseconds);
      kill(program, signal);
    }};
  }

  ScratchFolder folder;

 private:
  Words arguments_;
};

TEST_CASE("a count is exact after kills at seeded moments", "[cli][checkpoint]") {
  const SavedJob job({"--depth", "7"});
  std::mt19937 random(7);
  int kills = 0;
  for (int run = 0; run < 8; ++run) {
    const CommandSetup setup =
        job.interrupted(SIGKILL, static_cast<int>(random() % 3), random() % 5000);
    kills += job.run(setup).status == 128 + SIGKILL ? 1 : 0;
  }
  CHECK(kills > 0);
  const CommandResult result = job.run();
  CHECK_THAT(result.out, has_text(kNodesAt7));
  CHECK_THAT(result.err, has_text(" of 240 subtrees"));
  CHECK_THAT(result.err, !has_text("resumed 0 "));
}

TEST_CASE("a killed job resumes on any number of ranks", "[cli][checkpoint][mpi]") {
  if (!has_mpi()) return;
  const SavedJob job({"--depth", "7", "--no-hash"});
  std::mt19937 random(3);
  int kills = 0;
  for (const int ranks : {3, 2, 3}) {
    // Ranks outlive mpirun by a second, so they leave their process numbers to be killed by.
    Words words = on_ranks(ranks, job.with());
    const std::string ids = job.folder.write("ids", "");
    words.insert(std::ranges::find(words, built_program()),
                 {"sh", "-c", R"(echo $$ >>"$0" && exec "$@")", ids});
    const auto kill_ranks = [&, wanted = job.entries() + 2 + random() % 3](pid_t mpirun) {
      if (!wait_until(mpirun, [&] { return std::cmp_greater_equal(job.entries(), wanted); }))
        return;
      std::ifstream file(ids);
      for (pid_t rank = 0; file >> rank;) kill(rank, SIGKILL);
    };
    kills += run_program(words, {.meanwhile = kill_ranks}).status == 128 + SIGKILL ? 1 : 0;
  }
  CHECK(kills > 0);
  const CommandResult result = run_on_ranks(2, job.with());
  CHECK_THAT(result.out, has_text(kNodesAt7));
  CHECK_THAT(result.err, has_text(" of 8902 subtrees"));
  CHECK_THAT(result.err, !has_text("resumed 0 "));
}

TEST_CASE("a signal stops a job with its work saved", "[cli][checkpoint]") {
  const SavedJob job({"--depth", "8", "--no-hash"});
  for (const int signal : {SIGINT, SIGTERM}) {
    const CommandResult result = job.run(job.interrupted(signal, 2));
    CHECK(result.status == 3);
    CHECK_THAT(result.err, has_text("finished work is saved"));
  }
}

TEST_CASE("a torn or damaged checkpoint costs work, never exactness", "[cli][checkpoint]") {
  const SavedJob job({"--depth", "6"});
  REQUIRE(job.run().status == 0);
  const std::string whole = job.journal();
  const std::size_t header = whole.find('\n') + 1;
  std::string flipped = whole;
  flipped[whole.size() - 20] ^= 1;
  for (const std::string& left :
       {whole.substr(0, 9), whole.substr(0, header + 30), whole.substr(0, whole.size() - 1),
        flipped, whole.substr(0, whole.size() - 9) + std::string(99, '\0'),
        whole + whole.substr(header)}) {
    job.folder.write(kJournal, left);
    const CommandResult result = job.run();
    CHECK_THAT(result.out, has_text(kNodesAt6));
    CHECK((result.err.find("damaged") != std::string::npos) == (left == flipped));
    CHECK_THAT(job.run().err, has_text("resumed 164 of 164 subtrees"));
  }
}

TEST_CASE("what a device saved before it failed a check is counted again", "[cli][checkpoint]") {
  const ScratchFolder folder;
  std::vector<jobs::PerftCase> cases{{.trees = {{kStartPosition, 3}}}};
  const jobs::Split split(cases, {.cut = true});
  Listener listener;
  const auto open = [&] {
    auto checkpoint =
        std::make_unique<jobs::Checkpoint>(folder.path(), store::Identity{}, listener.context());
    return std::pair(checkpoint->begin_batch(split), std::move(checkpoint));
  };
  {
    const auto checkpoint = open().second;
    checkpoint->save({{0, 1}, "bad", {1}});
    checkpoint->save({{1, 2}, "good", {1}});
    checkpoint->distrust("bad");
    checkpoint->save({{2, 3}, "bad", {1}});
  }
  const std::vector<jobs::Tally> tallies = open().first;
  REQUIRE(tallies.size() == 1);
  CHECK(tallies[0].device == "good");
  CHECK_THAT(listener.warnings.at(0), has_text("bad failed --verify"));
}

TEST_CASE("verification covers resumed work, and a forged subtotal is not used again",
          "[cli][checkpoint]") {
  const SavedJob job({"--depth", "4"});
  REQUIRE(job.run().status == 0);
  const CommandResult sound = run_gridmate(job.with({"--verify", "all"}));
  CHECK(sound.status == 0);
  CHECK_THAT(sound.err, has_text("197,281 nodes, 100% of all") && has_text(" saved task"));

  const std::string forged = with_last_figure_raised(job.journal());
  job.folder.write(kJournal, forged);
  REQUIRE_THAT(job.run().out, has_text(",4,197282,"));
  const CommandResult caught = run_gridmate(job.with({"--verify", "all"}));
  CHECK(caught.status == 1);
  CHECK_THAT(caught.out, has_text(",4,197281,"));
  CHECK_THAT(
      caught.err,
      has_text(fmt::format("perft.journal:{}: verify: ", std::ranges::count(forged, '\n'))) &&
          has_text(" as saved by " + host_name() + "/cpu") && !has_text("agrees"));
  CHECK_THAT(job.run().out, has_text(",4,197281,"));
}

TEST_CASE("a job whose disk fills up says so, and resumes", "[cli][checkpoint]") {
  const SavedJob job({"--depth", "6", "--subtrees", "/dev/null"});
  Words limited = job.with();
  limited.insert(limited.begin(),
                 {"sh", "-c", R"(ulimit -f 20 && exec "$@")", "sh", built_program()});
  const CommandResult full = run_program(limited);
  CHECK(full.status == 2);
  CHECK_THAT(full.err, has_text("perft.journal: File too large"));
  CHECK_THAT(job.run().out, has_text(kNodesAt6));
}

TEST_CASE("the checkpoint of another job is refused, and left alone", "[cli][checkpoint]") {
  const SavedJob job({"-"});
  const std::string first = "4k3/8/8/8/8/8/8/4K3 w - - ;D1 5\n";
  const CommandSetup suite{.input = first + first};
  REQUIRE(job.run(suite).status == 0);
  const std::string saved = job.journal();
  const auto check_refusal = [&](const CommandResult& result, const std::string& reason) {
    CHECK(result.status == 2);
    CHECK_THAT(result.err, has_text(reason));
    CHECK(job.journal() == saved);
  };
  check_refusal(run_gridmate(job.with({"--depth", "2"}), suite), "its first depth is 1, not 2");
  check_refusal(run_gridmate(job.with({"--stats"}), suite), "its --stats is off, not on");
  check_refusal(run_gridmate(job.with({"--shard", "1/2"}), suite), "its --shard is 1/1, not 1/2");
  check_refusal(job.run({.input = first + "4k3/8/8/8/8/8/8/3K4 w - - ;D1 5"}), "other positions");
  const store::Journal in_use(std::filesystem::path(job.folder.path(kJournal)).parent_path(),
                              {"perft.journal"}, {});
  check_refusal(job.run(suite), "in use by another run");
}

TEST_CASE("checkpoints of versions 1 and 2 open, and those of later ones are refused",
          "[cli][checkpoint]") {
  const SavedJob job({"--depth", "7"});
  job.folder.write(kJournal, kJournalOfVersion1);
  const CommandResult result = job.run();
  CHECK_THAT(result.err, has_text("resumed 57502 of 72078 subtrees"));
  CHECK_THAT(result.out, has_text(kNodesAt7));
  CHECK_THAT(job.run().err, has_text("resumed 72078 of 72078 subtrees"));

  job.folder.write(kJournal, kJournalOfVersion2);
  const CommandResult sliced = job.run();
  CHECK_THAT(sliced.err, has_text("resumed 187 of 240 subtrees"));
  CHECK_THAT(sliced.out, has_text(kNodesAt7));

  const std::string header = "gridmate-perft-checkpoint 3;more";
  job.folder.write(kJournal, fmt::format("{} {:016x}\n", header, system::checksum(header)));
  CHECK_THAT(job.run().err, has_text("has format version 3, and this gridmate reads up to 2"));
}

}  // namespace
}  // namespace gridmate::test
