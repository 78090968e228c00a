#include <fmt/format.h>

#include <filesystem>

#include "host/cluster/devices.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/command.hpp"
#include "tests/support/forgery.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/tables.hpp"

namespace gridmate::test {
namespace {

using Words = std::vector<std::string>;

/// With en passant, a mate in one, a bad record, a stalemate, Chess960, and a count stated twice.
constexpr const char* kSuiteToAudit = R"(8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - ;D3 2812 ;D3 2812
7k/8/6K1/8/8/8/8/R7 w - - ;D0 1 ;D1 20
not a position
7k/5Q2/6K1/8/8/8/8/8 b - - ;D3 0
bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - ;D2 528
)";

/// A job that has left both a list and a checkpoint.
class Evidence {
 public:
  explicit Evidence(Words job) : job_(std::move(job)) {
    job_.insert(job_.begin(),
                {"perft", "--backend", "cpu", "--subtrees", list, "--checkpoint", saved});
    run();
  }

  void run() const { output_of(run_gridmate(job_, {.input = kSuiteToAudit})); }

  ScratchFolder folder;
  std::string list = folder.path("list.csv");
  std::string saved = folder.path("saved");

 private:
  Words job_;
};

CommandResult audited(const std::string& input, const char* sample = "all") {
  return run_gridmate({"audit", input, "--backend", "cpu", "--sample", sample});
}

void check_audit_fails(const std::string& input, const std::string& reason) {
  const CommandResult result = audited(input);
  CHECK(result.status == 1);
  CHECK_THAT(result.err, has_text(reason) && !has_text("agrees"));
}

TEST_CASE("sound lists and checkpoints pass their audit", "[cli][audit]") {
  const Evidence evidence(GENERATE(Words{"--depth", "3", "--no-hash"},
                                   Words{"--max-depth", "3", "--stats"},
                                   Words{"--depth", "3", "--divide", "--shard", "2/3"},
                                   Words{"-", "--unique"}, Words{"-", "--shard", "1/2"},
                                   Words{"-", "--depth", "3", "--divide"}, Words{"-", "--divide"}));
  const CommandResult list = audited(evidence.list);
  const CommandResult saved = audited(evidence.saved);
  CHECK_THAT(list.err, has_text("is missing or doubled") && has_text("a second count agrees"));
  CHECK_THAT(saved.err, has_text("is missing or doubled") && has_text("a second count agrees"));
  CHECK(list.status + saved.status == 0);
  const auto sum = [](const std::string& err) { return std::stoi(err.substr(err.find(": ") + 2)); };
  CHECK(sum(list.err) == sum(saved.err));
}

TEST_CASE("an audit finds what is wrong with a list", "[cli][audit]") {
  const Evidence evidence({"--depth", "3", "--divide"});
  Csv list(read_file(evidence.list));
  const auto changed = [&] { return evidence.folder.write("changed.csv", list.text()); };
  const auto renumber = [&] {
    for (std::size_t row = 0; row < list.rows.size(); ++row)
      list.at(row, "row") = std::to_string(row + 1);
    list.at(list.rows.size() - 1, "rows") = std::to_string(list.rows.size());
  };
  SECTION("nothing, in any order") {
    std::ranges::reverse(list.rows);
    CHECK_THAT(audited(changed(), "0.25").err,
               has_text(" 0 1: 8902\n") && has_text("agrees on 100 of 400"));
    CHECK_THAT(audited(changed(), "0").err, has_text("no entry was counted again"));
  }
  SECTION("a count") {
    list.at(7, "nodes") = GENERATE("1", "");
    list.at(7, "device") = "node7/gpu1";
    check_audit_fails(changed(), "changed.csv:9: perft 1 of ");
    check_audit_fails(changed(), " as listed by node7/gpu1, ");
  }
  SECTION("a rounded count") {
    list.at(7, "nodes") = "2E+01";
    check_audit_fails(changed(),
                      "changed.csv:9: the row is cut off or damaged: its nodes is '2E+01'");
  }
  SECTION("a multiplicity") {
    list.at(7, "multiplicity") = "2";
    check_audit_fails(changed(), "changed.csv:9: doubled: ");
  }
  SECTION("a position") {
    list.at(7, "fen") = list.at(399, "fen");
    check_audit_fails(changed(), "which is no subtree of perft 3");
  }
  SECTION("a doubled row") {
    list.rows.push_back(list.rows[7]);
    check_audit_fails(changed(), "changed.csv:402: doubled: row 8");
  }
  SECTION("a lost row") {
    list.rows.erase(list.rows.begin() + 7);
    check_audit_fails(changed(), "missing: 1 row before this one, which is row 9");
    renumber();
    check_audit_fails(changed(), "lacks paths to 1 subtree");
  }
  SECTION("a lost end") {
    list.rows.resize(380);
    check_audit_fails(changed(), "cut off after row 380");
    renumber();
    check_audit_fails(changed(), "has no subtree after h2h4");
  }
  SECTION("only the counts of an older one") {
    list.keep_columns(8);
    CHECK_THAT(audited(changed()).err, has_text("only its counts are checked") &&
                                           has_text("400 of 400") && !has_text("no entry"));
    list.at(7, "nodes") = "1";
    check_audit_fails(changed(), "changed.csv:9: ");
  }
}

TEST_CASE("an audit finds what is wrong with a checkpoint, and changes nothing", "[cli][audit]") {
  const Evidence evidence({"--depth", "3"});
  const std::string journal = read_file(evidence.saved + "/perft.journal");
  const std::size_t last = journal.rfind('\n', journal.size() - 2) + 1;
  const auto lines = std::ranges::count(journal, '\n');
  const auto [changed, reason] = GENERATE_COPY(table<std::string, std::string>(
      {{with_last_figure_raised(journal), " as saved by " + host_name() + "/cpu"},
       {journal + journal.substr(last), fmt::format("perft.journal:{}: doubled", lines + 1)},
       {journal.substr(0, journal.size() - 5), "missing: no entry has subtrees "}}));
  const std::string path = evidence.folder.write("saved/perft.journal", changed);
  check_audit_fails(evidence.saved, reason);
  CHECK(read_file(path) == changed);
}

TEST_CASE("a checkpoint that names only its first position is audited if that is all",
          "[cli][audit]") {
  const Evidence position({"--depth", "3"});
  std::filesystem::remove(position.saved + "/perft.cases");
  CHECK_THAT(audited(position.saved).err, has_text(" 0 1: 8902\n"));

  const Evidence suite({"-"});
  const std::string cases = read_file(suite.saved + "/perft.cases");
  suite.folder.write("saved/perft.cases", cases.substr(0, cases.size() - 1));
  check_audit_fails(suite.saved, "the job has not run to its end");
  std::filesystem::remove(suite.saved + "/perft.cases");
  const CommandResult refused = audited(suite.saved);
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, has_text("run its command once more"));
  suite.run();
  CHECK(audited(suite.saved).status == 0);
}

TEST_CASE("an audit refuses what is neither a list nor a checkpoint", "[cli][audit]") {
  const ScratchFolder folder;
  for (const std::string& input :
       {folder.path(), folder.write("empty.csv", ""), folder.write("suite.epd", kSuiteToAudit),
        folder.write("rows.csv", output_of(run_gridmate({"perft", "--depth", "1"})))}) {
    CHECK(audited(input).status == 2);
  }
}

}  // namespace
}  // namespace gridmate::test
