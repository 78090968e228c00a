// No output replaces something that its job reads.

#include <filesystem>

#include "tests/support/catch.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

/// With "@" in a word for the folder.
CommandResult run_in(const ScratchFolder& folder, std::vector<std::string> words) {
  for (std::string& word : words) {
    if (word.starts_with('@')) word = folder.path(word.substr(1));
  }
  return run_gridmate(words);
}

TEST_CASE("no output replaces what the job reads", "[cli]") {
  const ScratchFolder folder;
  const std::string fen = "4k3/8/8/8/8/8/8/4K3 w - - 0 1\n";
  for (const char* name : {"data/jan.parquet", "data/feb.fen", "in.partial", "run.json", "new.json",
                           "engine", "saved/perft.journal", "tables/KQvK.rtbw"})
    folder.write(name, fen);
  std::filesystem::create_symlink("data/feb.fen", folder.path("link.csv"));

  for (const auto& [victim, words] : std::vector<std::pair<std::string, Words>>{
           {"data/jan.parquet", {"label", "@data", "-o", "@data/jan.parquet"}},
           {"data/feb.fen", {"label", "@data/feb.fen", "-o", "@link.csv"}},
           {"data/feb.fen",
            {"label", "@data", "-o", "@parts/", "--timings", "@saved/../data/feb.fen"}},
           {"in.partial", {"label", "@in.partial", "-o", "@in"}},
           {"tables/KQvK.rtbw",
            {"label", "@link.csv", "--syzygy", "@tables", "-o", "@tables/KQvK.rtbw"}},
           {"data/feb.fen", {"perft", "@link.csv", "--depth", "1", "--subtrees", "@data/feb.fen"}},
           {"saved/perft.journal",
            {"perft", "--depth", "1", "--checkpoint", "@saved", "-o", "@saved/perft.journal"}},
           {"data/feb.fen", {"merge", "@data", "-o", "@data/feb.fen"}},
           {"engine", {"check-engine", "--engine", "@engine", "-o", "@engine"}},
           {"run.json", {"bench", "--compare", "@run.json", "--report", "@run.json"}},
           {"run.json", {"bench", "report", "@run.json", "-o", "@run.json"}},
           {"new.json", {"bench", "compare", "@run.json", "@new.json", "--json", "@new.json"}}}) {
    CAPTURE(words);
    const CommandResult result = run_in(folder, words);
    CHECK(result.status == 2);
    CHECK_THAT(result.err, has_text("cannot write"));
    CHECK(read_file(folder.path(victim)) == fen);
  }
}

TEST_CASE("no output replaces what the job will write", "[cli]") {
  const ScratchFolder folder;
  folder.write("in.pgn", "1. e4 *\n");
  CHECK_THAT(run_in(folder, {"label", "@in.pgn", "-o", "@a.json", "--timings", "@./a.json"}).err,
             has_text("--timings needs a file of its own"));
  CHECK_THAT(
      run_in(folder, {"label", "@in.pgn", "-o", "@p/", "--timings", "@p/part-00001.csv"}).err,
      has_text("cannot write"));
  CHECK_THAT(
      run_in(folder, {"perft", "--depth", "1", "--checkpoint", "@c", "-o", "@c/perft.cases"}).err,
      has_text("cannot write"));
  folder.write("c/rows.csv", "older rows");
  CHECK(
      run_in(folder, {"perft", "--depth", "1", "--checkpoint", "@c", "-o", "@c/rows.csv"}).status ==
      0);
}

}  // namespace
}  // namespace gridmate::test
