// Files as people have them, and what they mean.

#include <fmt/format.h>

#include <algorithm>

#include "tests/support/catch.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

using Flags = std::vector<std::string>;

const std::string kFirstFen = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const std::string kCorners = "7k/8/8/8/8/8/8/K7 w - - 0 1";  // 3, 9 and 54 paths

CommandResult run_on(const std::string& job, const std::string& input, Flags flags = {}) {
  flags.insert(flags.begin(), {job, "-", "--backend", "cpu"});
  return run_gridmate(flags, {.input = input});
}

/// The rows without their header, each followed by a space.
std::string shown(const std::string& columns, const std::string& input, Flags flags = {}) {
  flags.insert(flags.end(), {"--columns", columns});
  std::string rows = output_of(run_on("label", input, flags));
  std::ranges::replace(rows, '\n', ' ');
  return rows.substr(rows.find(' ') + 1);
}

std::string timed(const std::string& control, const std::vector<std::string>& comments) {
  const Flags moves = {"1. e4", "e5", "2. Nf3", "Nc6"};
  std::string text = "[TimeControl \"" + control + "\"]\n\n";
  for (std::size_t ply = 0; ply < comments.size(); ++ply)
    text += moves[ply] + " {[%" + comments[ply] + "]} ";
  return text + "*\n\n";
}

TEST_CASE("clocks are read as they were meant", "[real files]") {
  const auto spent = [](const std::string& game) {
    return shown("clock_before,time_spent", game, {"--per-ply"});
  };
  CHECK(spent(timed("300+3", {"clk 0:05:00", "clk 0:02:30", "clk 0:04:58", "clk 0:02:26"})) ==
        "300,0 150,0 300,5 150,4 , ");
  CHECK(spent(timed("300+3", {"clk 0:02:30", "clk 0:04:41"})) == "300,153 300,22 , ");
  CHECK(spent(timed("25+10", {"clk 0:25:04", "clk 0:24:50"})) == "1500,6 1500,20 , ");
  CHECK(spent(timed("0+1", {"clk 0:00:03"})) == "0, , ");
  CHECK(spent(timed("?", {"emt 0:01:07", "emt 1.5"})) == ",67 ,1.5 , ");

  const auto clocks = [](const std::string& control, const std::vector<std::string>& comments) {
    return shown("clock", timed(control, comments), {"--per-ply"});
  };
  CHECK(clocks("7200", {"clk 1:58", "clk 0:05"}) == "7080 300 \"\" ");
  CHECK(clocks("120", {"clk 1:58", "clk 0:05"}) == "118 5 \"\" ");
  CHECK(clocks("?", {"clk 1:00:05", "clk 59:30"}) == "3605 3570 \"\" ");
  CHECK(clocks("?", {"clk 14:58"}) == "898 \"\" ");
  CHECK_THAT(shown("clock,warning", timed("?", {"clk 1:58"}), {"--per-ply"}),
             has_text(",\"ambiguous_clock"));
}

TEST_CASE("the speed follows the clocks, also in a test", "[real files]") {
  const std::string games = timed("60+30", {"clk 1:00:12"}) + timed("60+30", {"clk 0:01:00"}) +
                            timed("60+30", {}) + timed("600+0", {"clk 0:10:00"});
  CHECK(shown("speed", games) == "classical rapid rapid rapid ");
  CHECK(shown("index", games, {"--where", "speed = 'classical'"}) == "1 ");
  CHECK(shown("index", games, {"--where", "speed = 'rapid'"}) == "2 3 4 ");
}

TEST_CASE("a key is that of a Polyglot book, also if the pawn is pinned", "[real files]") {
  // The keys are python-chess's.
  const std::string before = "4r2k/3p4/8/4P3/8/8/8/4K3 b - - 0 1";
  const std::string after = "4r2k/8/8/3pP3/8/8/8/4K3 w - ";
  const std::string game = "[FEN \"" + before + "\"]\n\n1... d5 *\n";
  for (const std::string backend : {"cpu", "reference"}) {
    const auto keys = [&](const std::string& input, const std::string& flag) {
      return output_of(run_gridmate({"label", "-", "--backend", backend, "--columns", "key", flag},
                                    {.input = input}));
    };
    CHECK(keys(fmt::format("{0}d6 0 2\n{0}- 0 2\n", after), "--quiet") ==
          "key\n14754087696588042948\n15012980555135312485\n");
    CHECK(keys(game, "--quiet") == "key\n14754087696588042948\n");
    CHECK(keys(game, "--per-ply").ends_with("\n14754087696588042948\n"));
    CHECK(keys("[FEN \"" + after + "d6 0 2\"]\n\n*\n", "--quiet") == "key\n14754087696588042948\n");
  }
  const std::string both = after + "d6 0 2\n" + after + "- 0 2\n";
  CHECK(shown("count", both, {"--unique"}) == "2 ");
  for (const std::string seed : {"1", "2", "3", "4", "5", "6"}) {
    const std::string sides = shown("split", both, {"--split", "a=0.5,b=0.5", "--seed", seed});
    CHECK(sides[0] == sides[2]);
  }
}

TEST_CASE("a table's usual names stand for tags", "[real files]") {
  const std::string facts = "white_elo,black_elo,speed,declared,ending";
  CHECK(shown(facts,
              "white_rating,Black Elo,time_control,victory_status,winner,moves\n"
              "1500,1600,60+0,outoftime,black,e4\n1,2,900,draw,draw,d4\n1,2,-,resign,white,c4\n") ==
        "1500,1600,bullet,0-1,timeout 1,2,rapid,1/2-1/2,agreement "
        "1,2,correspondence,1-0,resignation ");
  CHECK(shown(facts,
              R"({"status":"outoftime","players":{"white":{"rating":7},"black":{"aiLevel":1}},)"
              R"("clock":{"initial":180,"increment":2},"moves":"e4"})"
              "\n"
              R"({"status":"started","moves":"e4"})"
              "\n"
              R"({"status":"resign","winner":"black","moves":"e4"})") ==
        "7,,blitz,1/2-1/2,timeout ,,,*,unfinished ,,,0-1,resignation ");
  CHECK(shown("declared,ending",
              "white_result,black_result,moves\ntimeout,win,e4\nagreed,agreed,e4\n") ==
        "0-1,timeout 1/2-1/2,agreement ");
}

TEST_CASE("a result that is a number is read where its column makes it clear", "[real files]") {
  CHECK(shown("declared", "result,moves\n1,e4\n0.0,e4\n0.5,e4\n") == "1-0 0-1 1/2-1/2 ");
  CHECK(shown("declared", "result,moves\n1,e4\n0,e4\n-1,e4\n") == "1-0 1/2-1/2 0-1 ");
  CHECK(shown("index,declared", "result,moves\n1,e4\n0,e4\n2,e4\n") == "1, 2, 3, ");
  CHECK_THAT(shown("declared,warning", "result,moves\n1,e4\n0,e4\n"),
             has_text("1-0, ,\"unknown_result: '0'"));
  CHECK(shown("index,warning", "result,moves\n?,e4\n,e4\n") == "1, 2, ");
}

TEST_CASE("a position beside a game may be its start or its end", "[real files]") {
  const std::string after = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2";
  const Flags games = {"--moves-column", "moves"};
  CHECK(shown("plies,fullmove", "fen,moves\n" + after + ",e4 e5\n", games) == "2,2 ");
  CHECK(shown("plies,fullmove", "fen,moves\n" + after + ",Nf3 Nc6\n", games) == "2,3 ");
}

TEST_CASE("games may be lists and lines", "[real files]") {
  CHECK(shown("plies", "[\"e4\", \"e5\"]\n[]\n[d4, d5, c4]\n") == "2 0 3 ");
  CHECK(shown("plies", "e4,e5\nd4,d5,c4\n") == "2 3 ");
  CHECK(shown("plies,declared", "c4 c5\nNf3 Nf6 g3 0-1\nd4\n") == "2, 3,0-1 1, ");
  CHECK(shown("plies,declared", "e4 e5 Nf3\nNc6 Bb5 1-0\n") == "5,1-0 ");
  CHECK(shown("plies", "id,moves\n1,;1.e4 e5\n2,\"; e4 is best\n1. d4\"\n") == "2 1 ");
  CHECK(shown("plies,tag_White,declared", "[White „a“]\n[Result “0-1\"]\n\n1. e4\n") == "1,a,0-1 ");
}

TEST_CASE("moves may follow a FEN", "[real files]") {
  const std::string shuffle = " a1a2 h8h7 a2a1 h7h8";
  const std::string lines = kFirstFen + "\nposition fen " + kCorners + " moves" + shuffle +
                            shuffle + "\nposition startpos moves e2e4\n";
  CHECK(shown("plies,threefold,turn", lines) == "0,false,white 8,true,white 1,false,black ");
  CHECK(shown("turn,tag_id", kCorners + " moves a1a2; id x;\n" + kCorners + " c0 moves on;\n") ==
        "black,x white, ");
  CHECK_THAT(output_of(run_on("perft", "startpos moves e2e4 e7e5\n", {"--depth", "1"})),
             has_text(",1,29,"));
}

TEST_CASE("a suite's counts are checked in any layout", "[real files]") {
  for (const std::string& suite :
       Flags{kCorners + ",3,9,55\n", kCorners + "; 3; 9; 55\n", kCorners + " 3 9 55\n",
             fmt::format("{0},3,55\n{1},2,400\n{1},1,20\n", kCorners, kFirstFen),
             kCorners + " ;1 3 ;2 9 ;3 55\n", kCorners + " ;D1: 3 ;D2=9 ;perft(3) = 55\n",
             "fen,depth1,Depth 2,D3\n" + kCorners + ",3,9,55\n",
             fmt::format("id a\nepd {}\nperft 1 20\n\nid b\nepd {}\nperft 2 9\nperft 3 55\n",
                         kFirstFen, kCorners)}) {
    INFO(suite);
    const CommandResult result = run_on("perft", suite);
    CHECK(result.status == 1);
    CHECK_THAT(result.out, has_text(",3,54,55,false,"));
    CHECK_THAT(result.err, has_text("1 of 3 stated counts wrong"));
  }
  CHECK(run_on("perft", kCorners + ",1500,1600\n", {"--depth", "1"}).status == 0);
}

TEST_CASE("stated statistics are checked, with or without the flag", "[real files]") {
  const std::string table =
      "fen,depth,nodes,Captures,E.p.,checks,unique\n" + kFirstFen + ",3,8902,";
  for (const Flags& flags :
       {Flags{}, {"--stats"}, {"--max-depth", "3"}, {"--divide", "--unique"}}) {
    CHECK(run_on("perft", table + "34,0,12,5362\n", flags).status == 0);
    CHECK_THAT(run_on("perft", table + "34,1,12,\n", flags).err,
               has_text("0 en_passant, not the 1"));
    CHECK(run_on("perft", table + "?,0,12,5363\n", flags).status == 1);
  }
  CHECK_THAT(run_on("perft", table + "35,0,12,\n").out, has_text(",8902,8902,false,"));
}

TEST_CASE("counts keep the rights that only Chess960 can mean", "[real files]") {
  const std::string fen = "6k1/8/8/8/8/8/8/1R2K3 w Q - 0 1";
  CHECK_THAT(output_of(run_on("perft", fen, {"--depth", "1", "--strict"})),
             has_text(" B - 0 1,1,16,"));
  CHECK_THAT(run_gridmate({"uci"}, {.input = "position fen " + fen + "\ngo perft 1\n"}).out,
             has_text("searched: 16"));
  CHECK_THAT(shown("legal_moves,warning", fen), has_text("15,\"stale_castling"));
}

TEST_CASE("what is not valid PGN is written in the export format", "[real files]") {
  const auto written = [](const std::string& input) {
    return output_of(run_on("label", input, {"--format", "pgn"}));
  };
  const auto member_list = [](const std::string& white, const std::string& result) {
    return "[Event \"?\"]\n[Site \"?\"]\n[Date \"????.??.??\"]\n[Round \"?\"]\n[White \"" + white +
           "\"]\n[Black \"?\"]\n[Result \"" + result + "\"]\n";
  };
  CHECK(written("result,moves\n1-0,\"['g1f3', 'd7d5']\"\n") ==
        member_list("?", "1-0") + "\n1. Nf3 d5 1-0\n\n");
  CHECK(
      written("[ECO “A00”]\n[white \"a \"b\"\"]\n1.♘f3!? ± (1.e4?) d7-d5 ;x}\n2.g3 {y {z} ½-½") ==
      member_list("a \\\"b\\\"", "1/2-1/2") +
          "[ECO \"A00\"]\n\n1. Nf3 $5 { ± } ( 1.e4 $2 ) 1... d5 { x) } 2. g3 { y (z } 1/2-1/2\n\n");
  CHECK(written("[White \"a\"]\n\n1. e4 {open e5\n\n[White \"b\"]\n\n1. d4 *\n") ==
        member_list("a", "*") + "\n1. e4 { open e5 } *\n\n[White \"b\"]\n\n1. d4 *\n\n");
  const std::string valid = "[White \"\\\"\"]\n\n1.e4 ; best\ne5! *\n";
  CHECK(written(valid) == valid + "\n");

  std::string moves = "moves\n";
  for (int round = 0; round < 3; ++round) moves += "g1f3 g8f6 b1c3 b8c6 f3g1 f6g8 c3b1 c6b8 ";
  CHECK_THAT(written(moves), has_text(" 7. Ng1 Ng8 8.\nNb1 Nb8 9."));
}

TEST_CASE("a file is not named for a format that it lacks", "[real files]") {
  const ScratchFolder folder;
  for (const std::string name : {"rows.xlsx", "rows.sqlite.gz", "rows.tar.gz"}) {
    CHECK(run_on("label", kFirstFen, {"-o", folder.path(name)}).status == 2);
    CHECK(!folder.has(name));
  }
  CHECK(run_on("label", kFirstFen, {"-o", folder.path("a.xls"), "--format", "tsv"}).status == 0);
}

TEST_CASE("of joined archives, none is lost without a word", "[real files]") {
  const ScratchFolder folder;
  folder.write("one.fen", kFirstFen + "\n");
  const std::string tar = output_of(run_program({"/bin/tar", "-cC", folder.path(), "one.fen"}));
  CHECK(shown("legal_moves", tar + tar + tar) == "20 20 20 ");
}

TEST_CASE("a rating may be as a spreadsheet has written it", "[cli]") {
  const std::string table =
      "white_elo;moves\n1,500;e4\n1.500;e4\n2 "
      "050;e4\n1\u00a0500;e4\n1500.0;e4\n1.50;e4\n15,000;e4\n";
  CHECK(output_of(run_gridmate({"label", "-", "--columns", "white_elo"}, {.input = table})) ==
        "white_elo\n1500\n1500\n2050\n1500\n1500\n\"\"\n\"\"\n");
}

}  // namespace
}  // namespace gridmate::test
