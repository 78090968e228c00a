// What holds for every command: usage errors, and outputs that fail.

#include <algorithm>

#include "tests/support/catch.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

/// Runs a shell script in `folder`, with gridmate as $0.
CommandResult run_script(const ScratchFolder& folder, const std::string& script) {
  return run_program({"bash", "-c", "cd \"$1\"; " + script, built_program(), folder.path()});
}

void check_refused(const CommandResult& result, const std::string& cause) {
  CAPTURE(result.err);
  CHECK(result.status == 2);
  CHECK(result.out.empty());
  CHECK(std::ranges::count(result.err, '\n') == 1);
  CHECK_THAT(result.err, has_text("gridmate: ") && has_text(cause));
}

TEST_CASE("help and version go to standard output", "[cli]") {
  const std::string version = run_gridmate({"--version"}).out;
  CHECK(version.starts_with("gridmate 0."));
  for (const char* fact : {"\ncommit: ", "\ngpus: ", "\nvectors: ", "\nmodules: "})
    CHECK_THAT(version, has_text(fact) && !has_text("missing"));
  CHECK_THAT(run_gridmate({"--help"}).out, has_text("perft") && has_text("Examples"));
  const CommandResult help = run_gridmate({"perft", "--help"});
  CHECK(help.status == 0);
  CHECK_THAT(help.out, has_text("--depth") && has_text("auto|cuda|cpu|reference"));
}

TEST_CASE("a mistake in the arguments gets one line and status 2", "[cli]") {
  check_refused(run_gridmate({}), "name a command");
  check_refused(run_gridmate({"lable"}), "lable");
  check_refused(run_gridmate({"perft", "--fast"}), "gridmate perft --help");
  check_refused(run_gridmate({"perft", "--backend", "gpu\x1b"}), "reference, not 'gpu\\x1b'");
  check_refused(run_gridmate({"perft", "--threads", "0"}), "--threads: expected a whole number");
  check_refused(run_gridmate({"perft", "--memory", "512"}), "such as 512M");
  check_refused(run_gridmate({"perft", "--memory", "nanG"}), "--memory");
  check_refused(run_gridmate({"perft", "--verify", "2"}), "from 0 to 1");
  check_refused(run_gridmate({"perft", "--devices", "0,"}), "--devices");
  check_refused(run_gridmate({"perft", "-o", ""}), "empty");
}

TEST_CASE("sizes and shares are taken as people write them", "[cli]") {
  const CommandResult result = run_gridmate({"perft", "--depth", "2", "--memory", "1.5GiB",
                                             "--verify", "50%", "--threads", "3", "--quiet"});
  CHECK(result.status == 0);
  CHECK_THAT(result.out, has_text(",2,400,"));
  CHECK(result.err.empty());
}

TEST_CASE("devices lists the CPU", "[cli]") {
  const CommandResult result = run_gridmate({"devices", "--format", "jsonl"});
  CHECK(result.status == 0);
  CHECK_THAT(result.out, has_text(R"({"backend":"cpu")"));
}

TEST_CASE("a full disk is an error, and spares the old file", "[cli]") {
  const ScratchFolder folder;
  check_refused(run_script(folder, "\"$0\" perft --depth 1 >/dev/full"), "No space left");
  folder.write("out.csv", "old");
  check_refused(run_script(folder, "ulimit -f 1; \"$0\" perft --depth 1 --divide -o out.csv"),
                "out.csv.partial: File too large");
  CHECK(read_file(folder.path("out.csv")) == "old");
}

TEST_CASE("a named pipe is written to, not replaced", "[cli]") {
  const ScratchFolder folder;
  const CommandResult result = run_script(
      folder, "mkfifo p; timeout 20 cat p & \"$0\" perft --depth 1 -o p; wait; test -p p");
  CHECK(result.status == 0);
  CHECK_THAT(result.out, has_text(",1,20,"));
}

TEST_CASE("a reader that leaves ends the job quietly", "[cli]") {
  const ScratchFolder folder;
  const CommandResult result = run_script(
      folder,
      "yes '4k3/8/8/8/8/8/8/4K3 w - -' 2>&- | \"$0\" label - | head -n 2; exit ${PIPESTATUS[1]}");
  CHECK(result.status == 0);
  CHECK(std::ranges::count(result.out, '\n') == 2);
  CHECK(result.err.empty());
}

}  // namespace
}  // namespace gridmate::test
