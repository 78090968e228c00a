#include <algorithm>

#include "tests/support/catch.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

using Words = std::vector<std::string>;

constexpr const char* kHeader = "index,fen,depth,nodes,expected,match,error\n";

std::string start(const std::string& rest = "") {
  return "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1" + rest;
}

CommandResult perft(std::vector<std::string> arguments, const CommandSetup& setup = {}) {
  arguments.insert(arguments.begin(), {"perft", "--backend", "cpu"});
  return run_gridmate(arguments, setup);
}

TEST_CASE("perft starts from the initial position", "[cli]") {
  const CommandResult result = perft({"--depth", "3"});
  CHECK(result.status == 0);
  CHECK(result.out == kHeader + ("1," + start(",3,8902,,,\n")));
  CHECK_THAT(result.err, has_text("8,902 nodes in "));
  CHECK(perft({"--max-depth", "2"}).out ==
        kHeader + ("1," + start(",1,20,,,\n1,") + start(",2,400,,,\n")));
  CHECK(perft({"--depth", "0", "--quiet"}).out == kHeader + ("1," + start(",0,1,,,\n")));
}

TEST_CASE("perft checks the counts of a suite", "[cli]") {
  const std::string suite =
      start(" ;D1 20 ;D2 401 ;D9 1\r\n") + start("\n") + start("; D1 20") + '\0' + '\n';
  const CommandResult result = perft({"-", "--max-depth", "2"}, {.input = suite});
  CHECK(result.status == 1);
  CHECK(result.out == kHeader + ("1," + start(",1,20,20,true,\n1,") +
                                 start(",2,400,401,false,\n3,") + start(",1,20,20,true,\n")));
  CHECK_THAT(result.err, has_text("-:1: depth 2 has 400 nodes, not the 401 stated"));
  CHECK_THAT(result.err, has_text("no row for 1 position"));
  CHECK(perft({"-", "--depth", "1"}, {.input = suite}).status == 0);
}

TEST_CASE("a suite's messages keep the order of records that share a line", "[cli]") {
  const std::string warns = R"({"fen": "8/8/8/8/8/8/8/K6k w"})";
  std::string suite = "[" + warns + R"(, {"fen": "bad/fen w - - 0 1"})";
  for (int record = 0; record < 30; ++record) suite += ", " + warns;
  CHECK_THAT(perft({"-", "--depth", "1"}, {.input = suite + "]"}).err, has_text("bad_fen"));
}

TEST_CASE("a bad perft record gets a row, and the run goes on", "[cli]") {
  const std::string bad = GENERATE(std::string("8/8/8/8/8/8/8/8 w - - ;D1 0"), start(" ;D 1 20"),
                                   start(" ;D1 2x"), start(" ;D1 4,865"), start(" ;D65 1"),
                                   start(" ;D1"), start(" ;D1 " + std::string(40, '9')));
  const CommandResult result =
      perft({"-"}, {.input = start(" ;D1 20\n") + bad + "\n" + start(" ;D1 20\n")});
  CHECK(result.status == 0);
  CHECK(std::ranges::count(result.out, '\n') == 4);
  CHECK_THAT(result.out, has_text("\n3," + start(",1,20,20,true,\n")));
  CHECK_THAT(result.err, has_text("warning: -:2: "));
  CHECK(perft({"-", "--strict"}, {.input = start(" ;D1 20 # fine\n") + bad}).status == 1);
}

TEST_CASE("perft divides after moves", "[cli]") {
  const CommandResult result = perft({"--moves", "e2e4 f7f6 d1h5", "--depth", "2", "--divide"});
  CHECK(result.out ==
        "index,fen,depth,move,nodes,expected,match,error\n"
        "1,rnbqkbnr/ppppp1pp/5p2/7Q/4P3/8/PPPP1PPP/RNB1KBNR b KQkq - 1 2,2,g7g6,43,,,\n");
  CHECK_THAT(perft({"--moves", "e2e5", "--depth", "1"}).err, has_text("illegal_move: "));
  CHECK(perft({"--fen", start(" ;D2 401"), "--divide"}).status == 1);
  CHECK_THAT(perft({"--moves", "f2f3 e7e5 g2g4", "--depth", "1", "--divide", "--stats"}).out,
             has_text(",d8h4,1,0,0,0,0,1,0,0,1,"));
}

TEST_CASE("the summary of a divide has its totals", "[cli]") {
  CHECK_THAT(perft({"--max-depth", "2", "--divide"}).err,
             has_text("\ntotal at depth 1: 20\ntotal at depth 2: 400\n"));
}

TEST_CASE("perft checks a table of its own results", "[cli]") {
  const char* format = GENERATE("csv", "tsv", "jsonl");
  const auto again = [&](Words job, const Words& check = {"-"}) {
    job.insert(job.end(), {"--format", format});
    return perft(check, {.input = output_of(perft(job))});
  };
  CHECK_THAT(again({"--max-depth", "3"}).err, has_text("3 stated counts checked, none wrong"));
  CHECK_THAT(again({"--depth", "2"}, {"-", "--depth", "2"}).out, has_text(",2,400,400,true,"));
  CHECK_THAT(again({"--depth", "3", "--divide"}).err,
             has_text("20 stated counts checked, none wrong"));
  const CommandResult whole = again({"--depth", "2", "--divide"}, {"-", "--depth", "2"});
  CHECK_THAT(whole.out, has_text(start(",2,400,,,\n")));
  CHECK_THAT(whole.err, has_text("partial_count: "));
  CHECK_THAT(again({"--depth", "3", "--shard", "1/2"}).err,
             has_text("bad_count: nodes is one shard's share"));
  CHECK_THAT(again({"--chess960-starts", "--depth", "1", "--shard", "1/2"}).err,
             has_text("480 stated counts checked, none wrong"));
}

TEST_CASE("a table's counts are held to what an EPD's are", "[cli]") {
  const std::string table = "nodes;depth;fen\n401;2;" + start("\n8,902;3.0;") +
                            start("\n8.9E+03;3;") + start("\n;3;") + start("\n1;;") + start("\n");
  const CommandResult result = perft({"-"}, {.input = table});
  CHECK(result.status == 1);
  CHECK_THAT(result.out, has_text(",3,8902,8902,true,"));
  CHECK_THAT(result.err, has_text("-:2: depth 2 has 400 nodes, not the 401 stated") &&
                             has_text("-:4: bad_count") && has_text("no row for 1 position") &&
                             has_text("-:6: bad_count"));
  CHECK(perft({"-", "--depth", "1", "--strict"}, {.input = table}).status == 0);

  const ScratchFolder folder;
  REQUIRE(perft({"--depth", "3", "--divide", "--subtrees", folder.path("list.csv")}).status == 0);
  CHECK_THAT(perft({folder.path("list.csv")}).err,
             has_text("400 stated counts checked, none wrong"));
}

TEST_CASE("perft shows tags", "[cli]") {
  const std::string line = start(" ;D1 20 ;id \"first\"");
  const std::string rows = "index,fen,depth,nodes,expected,match,error,tag_id,tag_c0\n1," +
                           start(",1,20,20,true,,first,\n");
  CHECK(perft({"-", "--depth", "1", "--tags", "id,c0,id"}, {.input = line}).out == rows);
  CHECK(perft({"--fen", line, "--tags", "id,c0"}).out == rows);
  CHECK(perft({"-", "--tags", "id,c0"}, {.input = "id,fen,depth,nodes\nfirst," + start(",1,20")})
            .out == rows);
}

TEST_CASE("a strict perft fails on rights that fit neither chess nor Chess960", "[cli]") {
  const std::string fen = "1r2k3/8/8/8/8/8/8/1R2K1R1 w KQkq -";
  CHECK(perft({"--fen", fen, "--depth", "1"}).status == 0);
  CHECK(perft({"--fen", fen, "--depth", "1", "--strict"}).status == 1);
  const CommandResult listed =
      perft({"-", "--depth", "1", "--strict"}, {.input = start("\n") + fen});
  CHECK(listed.status == 1);
  CHECK_THAT(listed.err, has_text("-:2: --strict: "));
  CHECK(perft({"--fen", fen, "--depth", "1", "--strict", "--chess960"}).status == 0);
  CHECK(perft({"--fen", "4k3/8/8/8/8/8/8/4K3 w KQkq -", "--depth", "1", "--strict"}).status == 0);
}

TEST_CASE("the initial positions of Chess960 have their published sums", "[cli]") {
  const CommandResult result = perft({"--chess960-starts", "--max-depth", "3"});
  CHECK_THAT(result.err,
             has_text("sum at depth 1: 18882\nsum at depth 2: 371766\nsum at depth 3: 8224968\n"));
  CHECK_THAT(result.out, has_text("\n1,bbqnnrkr/") && has_text("\n519,rnbqkbnr/") &&
                             has_text("\n960,rkrnnqbb/"));
  CHECK(perft({"--chess960-starts", "--depth", "1", "--fen", start()}).status == 2);
}

TEST_CASE("perft shows statistics and distinct positions", "[cli]") {
  const CommandResult result = perft({"--depth", "4", "--stats", "--unique", "--verify", "all"});
  CHECK(result.status == 0);
  CHECK_THAT(result.out, has_text(",4,197281,1576,0,0,0,469,0,0,8,72078,"));
  CHECK_THAT(result.err, has_text("the reference agrees on 1 whole tree"));
}

TEST_CASE("a count past 2^128 is an error", "[cli]") {
  const std::string kings = "4k3/8/8/8/8/8/8/4K3 w - - 0 1";
  CHECK_THAT(perft({"--fen", kings, "--depth", "30", "--format", "jsonl"}).out,
             has_text(R"("nodes":"6189412540008239325665304")"));
  const CommandResult result = perft({"--fen", kings, "--depth", "47"});
  CHECK(result.status == 2);
  CHECK_THAT(result.out, has_text(",47,,,,overflow: "));
}

TEST_CASE("a deep, narrow tree is not split while its plies fit", "[cli]") {
  const std::string kings = "4k3/8/8/8/8/8/8/4K3 w - - ;D30 6189412540008239325665304 // a comment";
  CHECK(perft({"--fen", kings, "--memory", "1M", "--threads", "1"}).status == 0);
}

TEST_CASE("a perft that cannot be done leaves the old output alone", "[cli]") {
  const ScratchFolder folder;
  const std::string output = folder.write("counts.csv", "old");
  Words arguments = GENERATE(
      Words{}, Words{"--depth", "65"}, Words{"--fen", "x", "--depth", "1"}, Words{"missing.epd"},
      Words{"--depth", "6", "--unique", "--memory", "1M", "--backend", "reference"});
  arguments.insert(arguments.end(), {"-o", output});
  CHECK(perft(arguments).status == 2);
  CHECK(read_file(output) == "old");
}

TEST_CASE("the portable code counts as the vector code does", "[cli]") {
  const CommandResult result = perft(
      {"--fen", "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - ;D4 4085603"},
      {.environment = {"GRIDMATE_PORTABLE=1"}});
  CHECK(result.status == 0);
  CHECK_THAT(result.err, has_text("portable"));
}

}  // namespace
}  // namespace gridmate::test
