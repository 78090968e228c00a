// Selecting rows, and writing them as games and positions.

#include <algorithm>

#include "tests/support/backends.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/texts.hpp"

namespace gridmate::test {
namespace {

using Flags = std::vector<std::string>;

const std::string kThreeGames =
    "[White \"Ré\\\"; x\"]\n[WhiteElo \"2100\"]\n[TimeControl \"180+2\"]\n\n"
    "1. e4 {[%clk 0:03:00]} e5 {[%clk 0:03:01]} 2. Nf3 {[%clk 0:02:55.5]} 1-0\n\n"
    "[White \"bo\"]\n[WhiteElo \"?\"]\n[Result \"0-1\"]\n\n1. f3 e5 2. g4 Qh4#\n\n"
    "[WhiteElo \"950\"]\n[TimeControl \"-\"]\n\n1. e2e4 e7e5 2. g1f3 1/2-1/2\n";

CommandResult labelled(const std::string& input, Flags flags) {
  flags.insert(flags.begin(), {"label", "-", "--backend", "cpu"});
  return run_gridmate(flags, {.input = input});
}

/// The rows without their header, each followed by a space.
std::string selected(const Flags& flags, const std::string& input = kThreeGames) {
  std::string rows = output_of(labelled(input, flags));
  std::ranges::replace(rows, '\n', ' ');
  return rows.substr(rows.find(' ') + 1);
}

TEST_CASE("an expression means what it does in SQL", "[select]") {
  for (const auto& [expression, rows] : std::vector<std::pair<std::string, std::string>>{
           {"tag_WhiteElo >= 1000", "1 "},
           {"tag_WhiteElo >= '1000'", "1 2 3 "},
           {"NOT (white_elo < 1000)", "1 "},
           {"white_elo is null or in_check", "2 "},
           {"not (white_elo > 0 and false)", "1 2 3 "},
           {"index not in (1, null)", ""},
           {"index in (1, null, 5 - 2) and speed is not null", "1 3 "},
           {"plies not between 2 * 2 and - - 5", "1 3 "},
           {"1 + plies * 2 % 4 / 2 = 2 and 1 / 0 is null", "1 3 "},
           {"tag_White like 'R_\"%x' or \"tag_White\" ilike '%O'", "1 2 "},
           {"speed <> 'blitz' and material like 'KQ%vKQ%'", "3 "},
           {"plies in (9, -3, 4, 7) or tag_WhiteElo in (950.0, 1)", "2 3 "},
           {"tag_White not in ('z', 'bo', 'a')", "1 "},
           {"9007199254740992 + index - 9007199254740992 = 1", "1 "},
           {"18446744073709551615 * 3 * index % 10 = 0", "2 "},
           {"-9007199254740993 * index = -18014398509481986", "2 "},
           {"(18446744073709551614 + index) / 3 = 6148914691236517205 and index = 1", "1 "},
           {"0xFFffFFffFFffFFff >> index = 0x3fffffffffffffff", "2 "},
           {"index << 63 | 1 << 2 & 6 = 0x8000000000000004", "1 3 "},
           {"bit_count(~index) = 62 and bit_count(-1) = 64 and index << 64 = 0", "3 "},
           {"index / 2 & 1 is null and 1 << -index is null and 0xff * key | 0 is null", "1 3 "},
           {"has('8/8/8/8/7q/8/8/R3K3') and not has('8/8/8/8/7Q/8/8/8')", "2 "},
           {"has('8/8/8/8/7q/8/8/8') or index = 3", "2 3 "},
           {"san_moves like 'e4 e5 N%' and uci_moves = 'e2e4 e7e5 g1f3'", "1 3 "},
           {"in_check = true and material != 'it''s'", "2 "}}) {
    INFO(expression);
    CHECK(selected({"--columns", "index", "--where", expression}) == rows);
  }
  const auto with_key = [](const std::string& key) {
    return selected({"--per-ply", "--columns", "ply", "--where", "index = 1 and key = " + key});
  };
  CHECK(with_key("5060803636482931868") == "0 ");
  CHECK(with_key("5060803636482931869").empty());
}

TEST_CASE("tags that are numbers are compared as numbers", "[select]") {
  const std::string table = "a,b,moves\n900,1500,e4\n1500,900,e4\n?,900,e4\nbo,al,e4\n7,7.0,e4\n";
  const auto kept = [&](const std::string& test) {
    return selected({"--columns", "index", "--where", test}, table);
  };
  CHECK(kept("tag_a > tag_b") == "2 4 ");
  CHECK(kept("not tag_a > tag_b") == "1 5 ");
  CHECK(kept("tag_a <> tag_b") == "1 2 3 4 ");
  CHECK(kept("tag_a between tag_b and tag_a") == "2 4 5 ");
}

TEST_CASE("strict sees a bad game that a test on tags drops", "[select]") {
  const std::string games = kThreeGames + "\n[White \"x\"]\n\n1. e5 *\n";
  CHECK(labelled(games, {"--strict", "--where", "tag_White = 'bo'"}).status == 1);
}

TEST_CASE("games are found by what happens at some ply", "[select]") {
  const auto found = [](const std::string& test, Flags flags = {},
                        const std::string& input = kThreeGames) {
    flags.insert(flags.end(), {"--reaches", test, "--columns", "index"});
    return selected(flags, input);
  };
  CHECK(found("has('8/8/8/4p3/4P3/8/8/8')") == "1,2 3,2 ");
  CHECK(found("outcome = 'checkmate' or clock < 179") == "1,2 2,4 ");
  CHECK(found("moved_piece = 'N' and white_elo < 1000") == "3,2 ");
  CHECK(found("ply > 0", {"--position",
                          "rnbqkbnr/pppp1ppp/8/4p3/8/5P2/PPPPP1PP/RNBQKBNR w KQkq -"}) == "2,1 ");
  CHECK(found("uci is null", {"--where", "matched_at > 3", "--per-ply"}) == "2,4 2,4 2,4 2,4 2,4 ");
  CHECK(found("result = '1/2-1/2'", {},
              "4k3/8/8/1p2p2p/1P2P2P/8/8/4K3 w - -\nk7/8/8/8/8/8/8/KR6 w - -") == "1,0 ");
  CHECK_THAT(labelled("", {"--reaches", "mate_in = 1", "--mate", "1"}).err,
             has_text("--reaches, at character 1, 'mate_in = 1': mate_in is not known"));

  // Only a row that needs the rest of a game has it played.
  const std::string spoilt = "1. e4 e5 2. Nf3 e4 *\n\n1. d4 d4 *\n\n1. e4 e5 *\n";
  CHECK(found("ply = 2", {}, spoilt) == "1,2 3,2 ");
  CHECK(found("ply = 2", {"--where", "plies > 0"}, spoilt) == "3,2 ");
  CHECK(labelled(spoilt, {"--reaches", "ply = 0", "--columns", "index", "--strict"}).status == 1);
  CHECK_THAT(labelled(spoilt, {"--reaches", "false"}).err, has_text("and 1 more like it"));
}

TEST_CASE("a test has room for a position that no game can reach", "[select]") {
  const std::string queens =
      "kbQQQQQQ/ppQQQQQQ/QQQQQQQQ/QQQQQQQQ/QQQQQQQQ/QQQQQQQQ/QQQQQQQQ/QQQQQQQK w - -";
  CHECK(
      selected({"--columns", "index", "--where", "material like '%QvKBPP' and warning is not null"},
               queens) == "1 ");
}

TEST_CASE("an explorer counts each move from each position", "[select]") {
  const Flags flags = {"--per-ply", "--unique-moves",      "--where", "ply < 2 or uci is null",
                       "--columns", "san,white_wins,draws"};
  CHECK(selected(flags) == "e4,1,1,2 e5,1,1,2 f3,0,0,1 e5,0,0,1 ");
  CHECK_THAT(labelled(kThreeGames, {"--unique-moves"}).err, has_text("needs --per-ply"));
}

TEST_CASE("a mistake in an expression is refused with its place", "[select]") {
  for (const auto& [expression, cause] : std::vector<std::pair<std::string, std::string>>{
           {"plies > 1 and in_chek", "character 15, 'in_chek': there is no column"},
           {"in_chek", "The nearest is in_check"},
           {"plies >", "at the end: expected a value"},
           {"(plies > 1", "expected )"},
           {"plies > 1 2", "expected an operator"},
           {"outcome = 'mate", "closing quote"},
           {"outcome = \"checkmate\"", "single quotes"},
           {"outcome = 'mate'", "it is one of checkmate, stalemate,"},
           {"'1:0' <> declared", "1-0, 0-1"},
           {"speed not in ('blitz', 'Rapid')", "character 24"},
           {"audit like 'bad%'", "wrong_result"},
           {"outcome > 1", "expected text, but this is a number"},
           {"plies", "expected true or false"},
           {"has('8/8')", "the board has 2 ranks"},
           {"has(fen)", "expected the first field of a FEN"},
           {"popcount(key) > 1", "there are has and bit_count"},
           {"key & 0x10000000000000000 = 0", "more than 64 bits"},
           {"clock > 1", "needs --per-ply"},
           {std::string(50'000, '('), "parentheses are open"}}) {
    const CommandResult result = labelled("", {"--where", expression});
    CHECK(result.status == 2);
    CHECK_THAT(result.err, has_text(cause));
  }
}

TEST_CASE("the columns for datasets have their published meanings", "[select]") {
  // The key is that of `openssl mac SIPHASH` over the text.
  CHECK(selected({"--columns", "game_key"}, "1. e4 e7-e5") == "84983fe9ba8dddbe9c1affe39e3285b7 ");
  CHECK(selected({"--columns", "turn,castling,en_passant,halfmove_clock,fullmove,pieces,material"},
                 "r3k3/8/8/8/3pP3/8/8/4K2R b Kq e3 0 9") == "black,Kq,e3,0,9,6,KRPvKRP ");
  CHECK(selected({"--columns", "white_elo,speed"}) == "2100,blitz , 950,correspondence ");
  CHECK(selected({"--per-ply", "--columns", "clock_before,time_spent", "--where", "index = 1"}) ==
        "180,0 180,1 180,6.5 , ");
  CHECK(selected({"--per-ply", "--unique", "--columns", "count,white_wins,draws,black_wins",
                  "--where", "ply < 2"},
                 kThreeGames + "\n1. Nf3 1-0\n") == "4,2,1,1 2,1,1,0 1,0,0,1 1,1,0,0 ");
  CHECK(selected({"--per-ply", "--unique", "--columns", "count,white_wins"},
                 "1. Nf3 Nf6 2. Ng1 Ng8 1-0")
            .starts_with("2,1 "));
}

TEST_CASE("games are kept by their moves and their positions", "[select]") {
  CHECK(selected({"--columns", "index", "--unique-games"}) == "1 2 ");
  CHECK(selected({"--columns", "index", "--unique-games", "--where", "white_elo < 1000"}).empty());
  CHECK(selected({"--columns", "index", "--position",
                  "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3 5 5"}) == "1 3 ");
  CHECK(selected({"--per-ply", "--columns", "ply,audit", "--mate", "1", "--winnability", "quick",
                  "--where", "ply > 1 and mate_in = 1"}) == "3,ok,unknown,unknown,,,1,d8h4 ");
}

TEST_CASE("a sample and a split depend on the seed alone", "[select]") {
  const ScratchFolder folder;
  const std::string path = folder.write("games.pgn", to_pgn(random_games(3, 100, 40)));
  const auto sample = [&](const std::string& seed, const std::string& shard) {
    const std::string rows = output_of(run_gridmate(
        {"label", path, "--backend", "cpu", "--per-ply", "--columns", "game_key,ply", "--sample",
         "0.25", "--split", "a=0.5,b=50%", "--seed", seed, "--shard", shard, "--part-size", "2K"}));
    return rows.substr(rows.find('\n') + 1);
  };
  const std::string all = sample("1", "1/1");
  CHECK(all == sample("1", "1/2") + sample("1", "2/2"));
  CHECK(all != sample("2", "1/1"));
  CHECK_THAT(all, has_text(",a\n") && has_text(",b\n"));
  CHECK_THAT(labelled("", {"--split", "a=0.5,b=0.4"}).err, has_text("add up to 1"));
}

TEST_CASE("what is written as PGN, EPD or FEN reads back", "[select]") {
  const Flags facts = {"--columns", "fen,plies,declared,ending,tag_White"};
  const std::string table =
      "White,initialFen,moves,Result,Termination\n\"a \"\"b\"\"\",4k3/8/8/8/8/8/7R/4K3 b - - 0 "
      "7,Kd7 ;x,1-0,Normal\n"
      "c,,,*,\n";
  const std::string odd = "1. e4 e5 2. Sf3\n1. d4 d5 1-0\n[Result \"0-0\"]\n1. e4 e5 0-0\n";
  for (const std::string& input : {kThreeGames, table, odd}) {
    const std::string pgn =
        output_of(labelled(input, {"--format", "pgn", "--per-ply", "--tags", "White"}));
    CHECK(selected(facts, pgn) == selected(facts, input));
  }
  CHECK(output_of(labelled(kThreeGames, {"--format", "pgn", "--where", "in_check"}))
            .ends_with("[Result \"0-1\"]\n[WhiteElo \"?\"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n"));

  const std::string epd =
      output_of(labelled(kThreeGames, {"--format", "epd", "--columns", "tag_White,plies"}));
  CHECK(selected({"--columns", "fen,tag_tag_White,tag_plies"}, epd) ==
        selected({"--columns", "fen,tag_White,plies"}));
  CHECK(selected({"--columns", "fen"}, output_of(labelled(kThreeGames, {"--format", "fen"}))) ==
        selected({"--columns", "fen"}));
  CHECK(output_of(run_gridmate({"perft", "--max-depth", "2", "--format", "epd"}))
            .ends_with(" 0 1 ;D1 20 ;D2 400\n"));
  CHECK(run_gridmate({"perft", "--depth", "1", "--divide", "--format", "epd"}).status == 2);
}

}  // namespace
}  // namespace gridmate::test
