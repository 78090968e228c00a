#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "host/engine_check/foreign_engine.hpp"
#include "host/formats/table.hpp"
#include "host/system/wording.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

using Words = std::vector<std::string>;

CommandResult check(const Words& engine, Words flags = {}, const std::string& input = "") {
  flags.insert(flags.begin(), {"check-engine", "--engine", system::shell_quoted(engine)});
  return run_gridmate(flags, {.input = input});
}

Words faulty(const std::string& trait) { return {built_program("faulty_engine"), trait}; }

std::string field(const std::string& name, const std::string& value) {
  return '"' + name + "\":\"" + value + '"';
}

TEST_CASE("each planted bug is found and named with the default suite", "[check-engine]") {
  struct Bug {
    std::string trait;
    std::string kind;
    bool make_unmake;
    std::string evidence;
  };
  for (const Bug& bug :
       std::vector<Bug>{{"en-passant-pin", "en_passant", false, field("extra", "b5c6")},
                        {"castles-through-check", "castling", false, R"("extra":"e)"},
                        {"keeps-rights", "castling", true, R"("extra":"e)"},
                        {"no-knight-promotion", "promotion", false, R"(n","extra":"")"},
                        {"frozen-pins", "pin", false, field("extra", "")},
                        {"no-blocks", "check_evasion", false, field("extra", "")},
                        {"bad-unmake", "state", true, "searched alone"},
                        {"wrong-total", "count", false, "not the sum"},
                        {"crash", "crash", false, "promotion table overrun"}}) {
    CAPTURE(bug.trait);
    const CommandResult result = check(faulty(bug.trait), {"--format", "jsonl"});
    CHECK(result.status == 1);
    CHECK(std::ranges::count(result.out, '\n') == 1);
    CHECK_THAT(result.out, has_text(field("kind", bug.kind)) && has_text(bug.evidence));
    CHECK_THAT(result.out, has_text(bug.make_unmake ? "unmake\":true" : "unmake\":false"));
  }
}

TEST_CASE("sound engines pass, whatever their habits", "[check-engine]") {
  const Words quick{"--depth", "2", "--positions", "30"};
  for (const std::string trait : {"sound", "king-destination", "no-total", "no-readyok"}) {
    const CommandResult result = check(faulty(trait), quick);
    CAPTURE(trait, result.out, result.err);
    CHECK(result.status == 0);
    CHECK_THAT(result.err, has_text("No differences: 57 positions") && !has_text("(0 of"));
  }
  CHECK(check({built_program(), "uci"}, {"--positions", "100", "--jobs", "3"}).status == 0);
}

TEST_CASE("Stockfish passes", "[check-engine]") {
  const std::string stockfish = "/usr/games/stockfish";
  if (access(stockfish.c_str(), X_OK) != 0) {
    skip_without(stockfish);
    return;
  }
  CHECK(check({stockfish}).status == 0);
}

TEST_CASE("the report shows the board and a command that repeats the mistake", "[check-engine]") {
  const std::string protocol = GENERATE("uci", "perftree");
  const std::string suite = "# a pinned pawn\n8/2p5/8/KP5r/8/8/8/7k b - - ;D1 15\n";
  const CommandResult result =
      check(faulty("en-passant-pin"), {"-", "--protocol", protocol}, suite);
  CHECK(result.status == 1);
  CHECK_THAT(result.out, has_text("en passant: at position 1") && has_text("5  K P p . . . . r") &&
                             has_text("8/8/8/KPp4r/8/8/8/7k w - c6") && has_text("moves c7c5"));
  const std::string command = result.out.substr(result.out.find("reproduce") + 9);
  CHECK_THAT(run_program({"sh", "-c", command.substr(0, command.find('\n'))}).out,
             has_text("b5c6"));
}

TEST_CASE("all failures are grouped by kind, the same for any number of jobs", "[check-engine]") {
  const auto report = [](const std::string& jobs) {
    return check(faulty("no-knight-promotion"),
                 {"--keep-going", "--depth", "2", "--positions", "20", "--jobs", jobs})
        .out;
  };
  const std::string alone = report("1");
  CHECK(alone.starts_with("promotion: "));
  CHECK_THAT(alone, has_text(" positions, first at position "));
  CHECK(report("4") == alone);
}

TEST_CASE("an engine that hangs is reported", "[check-engine]") {
  const CommandResult result =
      check(faulty("hang"), {"-", "--timeout", "2"}, "8/P6k/8/8/8/8/8/K7 w - - 0 1");
  CHECK(result.status == 1);
  CHECK_THAT(result.out, has_text("within 2 s") && has_text("8/P6k/") && has_text("thinking"));
}

TEST_CASE("a program that is no engine is refused, and leaves nothing running", "[check-engine]") {
  const ScratchFolder folder;
  const auto refusal = [](const Words& engine, const Words& flags = {}) {
    const CommandResult result = check(engine, flags);
    CHECK(result.status == 2);
    return result.err;
  };
  CHECK_THAT(refusal({folder.path("absent")}), has_text("absent: No such file"));
  const std::string script = folder.write("script", "echo uciok\n");
  chmod(script.c_str(), S_IRWXU);
  CHECK_THAT(refusal({script}), has_text("last output: 'uciok'"));
  CHECK_THAT(refusal({"sh", "-c", "echo oops; exit 3"}), has_text("status 3") && has_text("oops"));
  CHECK_THAT(refusal({"echo", "hello"}, {"--protocol", "perftree"}), has_text("not a list of"));
  CHECK_THAT(refusal(faulty("sound"), {folder.write("bad.epd", "\n8/8 w - -\n")}),
             has_text("bad.epd:2"));

  // The lock is free again only when the child of the engine has gone too.
  const std::string lock = folder.path("lock");
  CHECK_THAT(refusal({"flock", lock, "sleep", "60"}, {"--timeout", "1"}), has_text("within 1 s"));
  CHECK(run_program({"flock", "--wait", "20", lock, "true"}).status == 0);
}

TEST_CASE("a signal that ends gridmate ends all that the engine has started", "[check-engine]") {
  const int signal = GENERATE(SIGTERM, SIGKILL);
  const ScratchFolder folder;
  const std::string lock = folder.path("lock");
  const std::string started = folder.path("started");
  const std::string engine = system::shell_quoted(
      {"flock", lock, "sh", "-c", R"(read -r greeting; touch "$0"; sleep 60)", started});
  const auto end_it = [&](pid_t pid) {
    CHECK(wait_until(pid, [&] { return access(started.c_str(), F_OK) == 0; }));
    kill(pid, signal);
  };
  CHECK(run_gridmate({"check-engine", "--engine", engine}, {.meanwhile = end_it}).status ==
        128 + signal);
  CHECK(run_program({"flock", "--wait", "20", lock, "true"}).status == 0);
}

TEST_CASE("divide lines and totals are read in their common spellings", "[check-engine]") {
  for (const char* line : {"e7e8q: 1234", "e7e8q 1234", "E7-E8=Q - 1,234", " 3. e7xe8Q+ = 1234",
                           "info string e7e8q: 1234", "move: Pe7e8q  nodes: 1234", "e7e8q,1234"}) {
    jobs::Divide divide;
    divide.read(line);
    CAPTURE(line);
    REQUIRE(divide.entries.size() == 1);
    CHECK(divide.entries[0].move + formats::to_decimal(divide.entries[0].count) == "e7e8q1234");
    CHECK_FALSE(divide.total.has_value());
  }
  for (const char* line : {"Nodes searched: 8902", "Total: 8,902", "8902", "8902 nodes in 3 ms",
                           "perft(3) = 8902", "info depth 3 time 1 nodes 8902 nps 5"}) {
    jobs::Divide divide;
    for (const char* noise : {"Total time: 5", "Nodes/second: 7", "Moves: 20", "", "perft 3"}) {
      divide.read(noise);
    }
    divide.read(line);
    CAPTURE(line);
    CHECK(formats::to_decimal(divide.total.value_or(0)) == "8902");
  }
}

TEST_CASE("an engine's command is split without a shell", "[check-engine]") {
  CHECK(system::split_command(R"(run "a b" c\ d '$x;' '')") ==
        Words{"run", "a b", "c d", "$x;", ""});
  CHECK(system::split_command("run $HOME ~ /* a;b|c #d `e`") ==
        Words{"run", "$HOME", "~", "/*", "a;b|c", "#d", "`e`"});
  const Words awkward{"it's", "", "a\\b \"c\""};
  CHECK(system::split_command(system::shell_quoted(awkward)) == awkward);
  CHECK_THROWS_WITH(system::split_command("run 'a"), has_text("unclosed quote"));
}

TEST_CASE("gridmate uci answers as Stockfish does", "[check-engine]") {
  const auto reply = [](const std::string& input) {
    return run_gridmate({"uci"}, {.input = input}).out;
  };
  CHECK(reply("uci\nisready\nquit\nisready\n").ends_with("uciok\nreadyok\n"));
  CHECK_THAT(reply("position startpos moves e2e4\r\ngo perft 3\n"),
             has_text("e7e5: 835\n") && has_text("\n\nNodes searched: 13160\n\n"));
  const std::string castles = "position fen 4k3/8/8/8/8/8/8/4K2R w K - 0 1\ngo perft 1\n";
  CHECK_THAT(reply(castles), has_text("e1g1: 1"));
  CHECK_THAT(reply("setoption name UCI_Chess960 value true\n" + castles), has_text("e1h1: 1"));
  CHECK_THAT(reply("position startpos moves e2e5\ngo perft 1\n"),
             has_text("info string illegal_move: e2e5") && !has_text("Nodes"));
}

TEST_CASE("gridmate uci gives perftree each line that it waits for", "[check-engine]") {
  const std::string kings = "position fen 7k/8/8/8/8/8/8/K6q w - - 0 1";
  const std::string out = run_gridmate({"uci"}, {.input = kings + " moves a1b1\ngo perft 1\n" +
                                                          kings + "\ngo perft 0\n"})
                              .out;
  CHECK(out.starts_with("gridmate "));
  CHECK(out.ends_with("was refused\n\n\n\nNodes searched: 1\n\n"));
}

TEST_CASE("a move that is listed twice is a duplicate, not an extra one", "[check-engine]") {
  const CommandResult result = check(faulty("repeats-move"), {"-"}, "7k/8/8/8/8/8/r7/K7 w - -\n");
  CHECK(result.status == 1);
  CHECK_THAT(result.out, has_text("duplicate: at position 1") && has_text("duplicate    a1") &&
                             !has_text("extra"));
}

}  // namespace
}  // namespace gridmate::test
