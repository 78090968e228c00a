// The columns that judge games and positions, through the command line.

#include "tests/support/backends.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate {
namespace {

using Words = std::vector<std::string>;

/// The rows, without the line of column names.
std::string rows(const std::string& input, const std::string& columns, Words flags = {}) {
  flags.insert(flags.begin(), {"label", "-", "--columns", columns, "--verify", "all"});
  const test::CommandResult result = test::run_gridmate(flags, {.input = input});
  INFO(result.err);
  REQUIRE(result.status == 0);
  return result.out.substr(result.out.find('\n') + 1);
}

std::string tag(const std::string& name, const std::string& value) {
  return value.empty() ? "" : "[" + name + " \"" + value + "\"]\n";
}

std::string game(const std::string& moves, const std::string& termination = "",
                 const std::string& fen = "") {
  return tag("Event", "?") + tag("Termination", termination) + tag("FEN", fen) + "\n" + moves +
         "\n\n";
}

TEST_CASE("ending and audit read the board first, and then the tags", "[rulings]") {
  const std::string shuffle = "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 ";
  const std::string rook = "4k3/8/8/8/8/8/8/R3K3 w - - 99 80";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {game("f3 e5 g4 Qh4# 0-1", "Time forfeit"), "checkmate,ok,4"},
      {game("e4 e5 1-0", "timeout99 wins by Resignation"), "resignation,ok,"},
      {game("e4 e5 1-0", "abandoned_king resigns"), "resignation,ok,"},
      {game("e4 e5 1-0", "Time forfeit, White wins"), "timeout,ok,"},
      {game("e4 e5 1/2-1/2", "Time forfeit"), "timeout,wrong_result,"},
      {game("1/2-1/2", "Time forfeit", rook), "timeout,ok,"},
      {game("e4 e5 1/2-0", "Normal"), "unknown,ok,"},
      {game("f3 e5 g4 Qh4# 1-0"), "checkmate,wrong_result,4"},
      {game("f3 e5 g4 Qh4# *"), "checkmate,,4"},
      {game(shuffle + "1/2-1/2", "Normal"), "threefold_repetition,ok,"},
      {game(shuffle + "1-0", "Normal"), "resignation,ok,"},
      {game(shuffle + shuffle + "f3 e5 g4 Qh4# 0-1"), "checkmate,wrong_result,16"},
      {game("Ra2 1/2-1/2", "", rook), "fifty_moves,ok,"},
      {game("Ra2 0-1", "Time forfeit", rook), "timeout,unwinnable_win,"},
      {game("Ra2 1-0", "Time forfeit", rook), "timeout,ok,"},
      {game("e4 1/2-1/2", "Normal"), "agreement,ok,"},
      {game("e4 1/2-1/2", "Game drawn by agreement"), "agreement,ok,"},
      {game("e4 1-0", "timeout_king won by resignation"), "resignation,ok,"},
      {game("e4 1-0", "NeverResign won on time"), "timeout,ok,"},
      {game("e4 1-0", "Ann won - game abandoned"), "abandoned,ok,"},
      {game("e4 1-0", "adjudication"), "adjudication,ok,"},
      {game("e4 1-0", "Rules infraction"), "unknown,ok,"},
      {game("e4 1-0"), "unknown,ok,"},
      {game("e4 *"), "unfinished,,"},
      {tag("Result", "0-1") + game("e4 1-0"), "unknown,wrong_result,"},
  };
  std::string input;
  std::string expected;
  for (const auto& [text, row] : cases) {
    input += text;
    expected += row + "\n";
  }
  CHECK(rows(input, "ending,audit,ended_at") == expected);
}

BACKEND_TEST_CASE("proofs overturn results that material lets stand, without a flag", "[rulings]") {
  const std::string backend = options.kind == BackendKind::kCuda ? "cuda" : "cpu";
  const std::string wall =
      game("g5 Kf3 Kf6 0-1", "Time forfeit", "8/4k1p1/8/p2p4/P2P2P1/8/4K3/8 b - - 0 50");
  const std::string games =
      wall + game("Qb2+ 0-1", "Time forfeit", "8/8/8/4k3/7P/8/3q4/K7 b - - 0 60") +
      game("Qb2+ Kxb2 1/2-1/2", "", "8/8/8/4k3/8/8/3q4/K7 b - - 0 60") + game("e4 Ke3 1-0");
  const std::string columns = "result,ending,audit,ended_at";
  CHECK(rows(games, columns, {"--backend", backend}) ==
        "1/2-1/2,dead_position,wrong_result,1\n"
        "*,timeout,unwinnable_win,\n"
        "1/2-1/2,insufficient_material,ok,1\n"
        ",,,\n");
  // White's flag falls, and Black has a queen but no way to keep it.
  CHECK(rows(game("Qb2+ 1/2-1/2", "Time forfeit", "8/8/8/4k3/7P/8/3q4/K7 b - - 0 60"), "audit",
             {"--backend", backend}) == "ok\n");
  CHECK(rows(wall, "ply", {"--backend", backend, "--per-ply", "--where", "outcome = 'ongoing'"}) ==
        "0\n");
  CHECK(rows("8/4k3/8/p2p2p1/P2P2P1/8/4K3/8 w - -\n", "outcome,result", {"--backend", backend}) ==
        "dead_position,1/2-1/2\n");
  CHECK(rows(games, columns, {"--backend", backend, "--winnability", "quick"}) ==
        "1/2-1/2,dead_position,wrong_result,1,false,false,,\n"
        "*,timeout,unwinnable_win,,unknown,false,,\n"
        "1/2-1/2,insufficient_material,ok,1,false,false,,\n"
        ",,,,,,,\n");
  CHECK(
      rows(wall, "outcome,audit", {"--backend", backend, "--winnability", "quick", "--per-ply"}) ==
      "ongoing,wrong_result,unknown,unknown,,\n"
      "dead_position,wrong_result,false,false,,\n"
      "dead_position,wrong_result,false,false,,\n"
      "dead_position,wrong_result,false,false,,\n");

  const auto searched_on = [&](const std::string& name) {
    return rows(games, "ply",
                {"--backend", name, "--winnability", "full", "--mate", "2", "--per-ply"});
  };
  const std::string expected = searched_on("reference");
  REQUIRE_FALSE(expected.empty());
  CHECK(searched_on(backend) == expected);
}

TEST_CASE("mates and helpmates are written in UCI", "[rulings]") {
  CHECK(rows("4k3/8/8/8/8/5K2/7p/5r2 w - - 0 1\nr3k3/8/8/8/8/8/5PPP/6K1 b - - 0 1\n", "index",
             {"--mate", "1"}) == "1,,\n2,1,a8a1\n");
  CHECK(rows("r3k3/8/8/8/8/8/5PPP/6K1 b - - 0 1\n", "black_helpmate", {"--winnability", "full"})
            .starts_with("a8a1,true,true,"));
}

TEST_CASE("flags that cannot apply are refused", "[rulings]") {
  for (Words flags :
       {Words{"--budget", "9"}, Words{"--mate", "6"}, Words{"--columns", "mate_in"}}) {
    const std::string named = flags.front() == "--columns" ? "--mate" : flags.front();
    flags.insert(flags.begin(), {"label", "-"});
    const test::CommandResult result = test::run_gridmate(flags, {.input = game("e4 *")});
    CHECK(result.status == 2);
    CHECK_THAT(result.err, test::has_text(named));
  }
}

BACKEND_TEST_CASE("Syzygy tables are probed for the side to move, whatever the clock",
                  "[rulings]") {
  const std::string backend = options.kind == BackendKind::kCuda ? "cuda" : "cpu";
  const test::ScratchFolder folder;
  const auto failure = [&] {
    const auto result = test::run_gridmate({"label", "-", "--syzygy", folder.path()});
    CHECK(result.status == 2);
    return result.err;
  };
  if (failure().find("needs Fathom") != std::string::npos) {
    test::skip_without("Fathom");
    return;
  }
  CHECK_THAT(failure(), test::has_text("holds no Syzygy tables"));

  // A table of two constants: won with the queen's side to move, and lost with the other.
  std::string table("\x71\xe8\x23\x5d\x31\x00\xee\x66\x55\x00\x80\x04\x80\x00", 14);
  folder.write("KQvK.rtbw", table);
  CHECK_THAT(failure(), test::has_text("KQvK.rtbw is damaged"));
  // The size and the signature are right, but the header speaks of a block that is not there.
  std::string cut = table.substr(0, 10) + std::string("\0\6\20\0\1\0\0\0\1\1\0\0\0\0\x80\0", 16);
  cut.resize(80);
  folder.write("KQvK.rtbw", cut);
  CHECK_THAT(failure(), test::has_text("KQvK.rtbw is damaged"));
  table.resize(80);
  folder.write("KQvK.rtbw", table);
  folder.write("KQvK.rtbz", "cut short");
  const auto lacking = test::run_gridmate(
      {"label", "-", "--syzygy", folder.path(), "--columns", "index", "--backend", backend},
      {.input = "4k3/8/8/8/8/8/8/R3K3 w Q -\n4k3/8/8/8/8/8/8/R3K3 w - -\n"
                "4k3/8/8/8/8/8/8/RR2K3  w - -\n4k3/8/8/8/8/8/8/BB2K3 w - -\n"});
  CHECK(lacking.out == "index,wdl\n1,\n2,\n3,\n4,\n");
  CHECK_THAT(lacking.err, test::has_text("lacks the table for KRvK"));
  CHECK_THAT(lacking.err, test::has_text("2 more"));
  CHECK(rows("4k3/8/8/8/8/8/8/Q3K3 w - - 90 99\n"
             "4k3/8/8/8/8/8/8/Q3K3 b - - 0 1\n"
             "q3k3/8/8/8/8/8/8/4K3 b - - 0 1\n"
             "4k3/8/8/8/8/8/8/R3K3 w - - 0 1\n",
             "index,white_wdl", {"--syzygy", folder.path(), "--backend", backend}) ==
        "1,win,win\n2,win,loss\n3,loss,win\n4,,\n");
}

}  // namespace
}  // namespace gridmate
