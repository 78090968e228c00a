#include "tests/support/records.hpp"

#include "core/rules/notation.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/formats/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/games.hpp"
#include "tests/support/outline.hpp"
#include "tests/support/positions.hpp"

namespace gridmate::test {
namespace {

using formats::parse_fen;
using Words = std::vector<std::string>;

const std::string kStart = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

std::vector<MoveToken> tokens_of(const std::string& movetext) {
  const ReadRecord game = read_records("[Event \"\"]\n" + movetext).at(0);
  CHECK(game.error.empty());
  return game.tokens;
}

TEST_CASE("a FEN is read as it is typed or pasted", "[fen]") {
  const std::string board = kStart.substr(0, kStart.find(' '));
  for (const std::string& text :
       {board + " w KQkq -", "  " + board + "  w\tqkQK – 0 0 ", "\"" + kStart + "\"",
        "position fen " + kStart, board + "_w_KQkq_-_0_1", board + " w KQkq - bm e4; id \"a;b\";",
        kStart + " ;D1 20", board + " w KQkq - 1-0"}) {
    INFO(text);
    CHECK((position_of(text) == kStartPosition));
    CHECK(parse_fen(text).warnings.empty());
  }
  CHECK(formats::to_fen(position_of("4k3/8/8/8/8/8/8/4K3 b - - hmvc 7; fmvn 9;")) ==
        "4k3/8/8/8/8/8/8/4K3 b - - 7 9");
  CHECK(formats::to_fen(parse_fen("rk2r3/8/8/8/8/8/8/RK2R2R w KQk -", true).position) ==
        "rk2r3/8/8/8/8/8/8/RK2R2R w HAe - 0 1");
}

TEST_CASE("a FEN's faults have their codes", "[fen]") {
  for (const auto& [fen, code] : std::vector<std::pair<const char*, const char*>>{
           {"", "bad_fen"},
           {"4k3/8/8/8/8/8/4K3 w - -", "bad_fen"},
           {"4k4/7/8/8/8/8/8/4K3 w - -", "bad_fen"},
           {"4k2x/8/8/8/8/8/8/4K3 w - -", "bad_fen"},
           {"4k3/8/8/8/8/8/8/4K3", "bad_fen"},
           {"4k3/8/8/8/8/8/8/4K3 w - e9", "bad_fen"},
           {"4k3/8/8/8/8/8/8/4K3 w - - -1 1", "bad_fen"},
           {"4k3/8/8/8/8/8/8/4K3 w - - 65536 1", "bad_fen"},
           {"position fen 4k3/8/8/8/8/8/8/4K3 w - - 0 1 moves e1e3", "illegal_move"},
           {"4k3/8/8/8/8/8/8/4K3[Q] w - -", "unsupported_variant"},
           {"4k3/8/8/8/8/8/8/4K3 w - - 0 1 +1+0", "unsupported_variant"},
           {"4k3/8/8/8/8/8/8/3KK3 w - -", "king_count"},
           {"P3k3/8/8/8/8/8/8/4K3 w - -", "pawn_on_back_rank"},
           {"4k3/8/8/8/8/8/8/K3R3 w - -", "opposite_check"},
           {"4k3/8/8/8/8/8/8/4K3 w", "short_fen"},
           {"4k3/8/8/8/8/8/8/3K3R w K -", "stale_castling"},
           {"4k3/8/8/8/8/8/8/4K3 w - e6", "stale_en_passant"},
           {"4k3/8/8/8/8/8/PPPPPPPP/QQ2K3 w - -", "excess_material"},
           {"4k3/8/8/8/8/3n1n2/8/4K3 w - -", "impossible_check"},
           {"4k3/8/8/8/8/8/8/r3K2r w - -", "impossible_check"},
           {"4k3/8/8/4p3/8/8/8/4K3 w - e6", ""}}) {
    INFO(fen);
    const formats::ParsedFen parsed = parse_fen(fen);
    CHECK(std::string(code_of(as_cell(parsed.errors) + as_cell(parsed.warnings))) == code);
  }
}

TEST_CASE("positions and games read back as they were written", "[fen][pgn]") {
  for (const Position& position : random_positions(1, 1000)) {
    REQUIRE((parse_fen(formats::to_fen(position), position.chess960).position == position));
  }
  const std::vector<RandomGame> played = random_games(2, 60);
  const std::string text = to_pgn(played);
  const std::vector<ReadRecord> read = read_records(text);
  REQUIRE(read.size() == played.size());
  for (std::size_t game = 0; game < read.size(); ++game) {
    REQUIRE(read[game].tokens.size() == played[game].moves.size());
    Position position = played[game].start;
    for (std::size_t ply = 0; ply < read[game].tokens.size(); ++ply) {
      const Move move = played[game].moves[ply];
      REQUIRE((resolve(position, read[game].tokens[ply]).move == move));
      position = play(position, move);
    }
  }
  CHECK(reads_the_same_in_pieces(text, {}));
}

TEST_CASE("SAN names no more of the origin than it must", "[pgn]") {
  const auto san = [](const char* fen, const char* uci) {
    const Position position = position_of(fen);
    return to_san(position, formats::parse_uci(position, uci).value_or(kNullMove));
  };
  const char* queens = "7k/8/8/8/Q1Q5/8/Q7/4K3 w - -";
  CHECK(san(queens, "a4b3") == "Qa4b3");
  CHECK(san(queens, "a2b3") == "Q2b3");
  CHECK(san(queens, "c4b3") == "Qcb3");
  CHECK(san(queens, "c4c8") == "Qc8+");
  CHECK(san("4k3/8/8/8/1b6/2N5/8/4K1N1 w - -", "g1e2") == "Ne2");
  CHECK(san("1n5k/P7/6K1/8/8/8/8/8 w - -", "a7b8q") == "axb8=Q#");
  CHECK(san("7k/8/8/3pP3/8/8/8/R3K3 w Q d6", "e5d6") == "exd6");
  CHECK(san("7k/8/8/3pP3/8/8/8/R3K3 w Q d6", "e1c1") == "O-O-O");
}

TEST_CASE("moves may be spelt in many ways", "[pgn]") {
  const auto plain = tokens_of("1. e4 Nf6 2. O-O O-O-O 3. exd6 b1=Q 4. -- Ng8f6 *");
  REQUIRE(plain.size() == 8);
  for (const char* movetext :
       {"1.e4 ♞f6 2.0-0 0-0-0 3.exd6e.p. b1Q 4.Z0 Ng8-f6",
        "e4!? $1 Nf6+ +- o-o O–O–O ± ed6 e.p. b1(Q) 0000 Ng8xf6",
        "1 e4{a}1...Nf6(1...e5 {)} (1...c5 ; )\n))2.OO ; Ke2\n%Ke2\n2. .. OOO exd6 b1q -- Ng8f6"}) {
    INFO(movetext);
    CHECK((tokens_of(movetext) == plain));
  }
  for (const char* move :
       {"Sf3", "nf3", "N f3", "Кf3", "e9", "e8=K", "N@e3", "exd", "¤f3", "?f3"}) {
    INFO(move);
    CHECK(outline(std::string("1. e4 e5 2. ") + move + " *") == Words{"unknown_move"});
  }
}

TEST_CASE("a broken game does not swallow the next", "[pgn]") {
  const std::string tag = "[Event \"a\"]\n";
  const std::string next = tag + "1. d4 {fine} d5 *\n";
  CHECK(outline(tag + "1. e4 {oops e5 *\n\n" + next) == Words{"unclosed_comment", "2"});
  CHECK(outline(tag + "1. e4 (1. c4 e5 *\n" + next) == Words{"unclosed_variation", "2"});
  CHECK(outline(tag + "1. e4\n" + next) == Words{"1", "2"});
  CHECK(outline(tag + "1. e4 1-0\xef\xbb\xbf" + next) == Words{"1", "2"});
  CHECK(outline("[Event \"a]\n1. e4 *\n" + next) == Words{"1 bad_tag", "2"});
  CHECK(outline(tag + "1. e4 {as in\n" + tag + "1. c4} e5 Nf3 *\n" + next) == Words{"3", "2"});
  CHECK(outline(tag + "[Variant \"Atomic\"]\n1. e4 *\n" + next) ==
        Words{"unsupported_variant", "2"});
  CHECK(outline(tag + "\n" + next) == Words{"2 tags_without_game"});
  CHECK(outline(tag + "[Result \"1-0\"]\n\n" + next) == Words{"0", "2"});
  CHECK(outline("1. e4 e5 1-0 1. d4 *\n1. c4 c5 2. g3\n1. f4\n") == Words{"2", "1", "3", "1"});
  CHECK(outline("1. e4 e5\n1. d4\n[Event \":)\"]\n*") == Words{"2", "1", "0"});
  CHECK(outline("[pgn] 1. e4 e5 [/pgn]") == Words{"2"});
}

TEST_CASE("games are neither split nor joined by what stands around them", "[pgn]") {
  const std::string event = "[Event \"a\"]\n";
  const std::string fen = "[FEN \"" + kKings + "\"]\n";
  CHECK(outline(event + fen + "\n{A study} $18\n1. Ke2 *\n") == Words{"1"});
  CHECK(outline(event + fen + "\n{A study} ; by someone\n1. Ke2 *\n") == Words{"1"});
  CHECK(outline(event + "{note}\n" + fen + "1. Ke2 *\n") == Words{"1"});
  CHECK(outline(event + fen + event + "\n1. e4 *\n") == Words{"0", "1"});
  CHECK(outline(fen + fen + fen) == Words{"0", "0", "0"});
  CHECK(outline(event + "1. e4 ( $142\n1. d4 d5 (1... Nf6) ) e5 2. Nf3 *\n") == Words{"3"});
  CHECK(outline(event + "1. e4 {open e5 {closed} e6 *\n") == Words{"2 nested_comment"});
  CHECK(outline(event + "1. d4 0-1 White resigns\n") == Words{"1 text_after_result"});
  CHECK(outline("1. d4 0-1 \t1. e4 e5 * e4 1-0 \t Draw?\r\n") ==
        Words{"1", "2", "1 text_after_result"});
  CHECK(outline("[Result \"0-0\"]\n1. e4 e5 0-0\n") == Words{"2"});
}

TEST_CASE("tags, results and lines are read with any line ends", "[pgn]") {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    std::string text;
    for (const char* line : {"[White \"a\"]", "", "1. e4 ½-½", "[Result \"1–0\"]", "*"}) {
      text.append(line).append(end);
    }
    const std::vector<ReadRecord> games = read_records(text);
    REQUIRE(games.size() == 2);
    CHECK((games[0].declared == Result::kDraw));
    CHECK((games[1].declared == Result::kWhiteWins));
    CHECK(games[1].line == 4);
  }
  const auto tags = [](const char* text) {
    return read_records(text, {.tags = {"white", "Site"}}).at(0).tags;
  };
  CHECK(tags("[White \"J\xe9 \\\"A\\\" \"B\" c]\"][Site \"C:\\\"]") ==
        Words{"Jé \"A\" \"B\" c]", "C:\\"});
}

TEST_CASE("a record past the limits gets an error, and the run goes on", "[pgn][fen]") {
  const std::string game = "[Event \"a\"]\n1. e4 *\n";
  std::string moves;
  for (std::uint32_t ply = 0; ply < kMaxPlies; ply += 4) moves += "Nf3 Nf6 Ng1 Ng8 ";
  CHECK(outline("1. " + moves + "*\n1. " + moves + "e4 *\n" + game) ==
        Words{"30000", "too_many_plies", "1"});

  const std::string filler(formats::kMaxRecordBytes * 9 / 8, 'x');
  CHECK(outline(game + "[Event \"b\"]\n{" + filler + "} *\n" + game) ==
        Words{"1", "record_too_long", "1"});
  CHECK(outline(kKings + "\n" + filler + "\n" + kKings) == Words{"0", "record_too_long", "0"});
}

TEST_CASE("a damaged stream gives its whole records before its error", "[pgn]") {
  formats::Chunker chunker(std::make_shared<MemorySource>("[A \"\"]\n1. e4 *\n[A \"\"]\n1. d4",
                                                          MemorySource::Kind::kDamagedStream),
                           {}, 1 << 20);
  CHECK(chunker.next().value().parse().records.size() == 1);
  CHECK_THROWS_AS(chunker.next(), Error);
}

TEST_CASE("move 1 opens a game only where the game before has had it", "[pgn]") {
  for (const std::string end :
       {"{a line}", "(2. c4)", "$1", "+-", "±", "; remark", "{a\n1. c4 b}"}) {
    INFO(end);
    CHECK(outline("1. e4 e5 2. Nf3 " + end + "\n\n1. d4 d5\n") == Words{"3", "2"});
    CHECK(outline("[Event \"a\"]\ne4 e5 Nf3 " + end + "\n{Next} 1. d4 d5\n") == Words{"3", "2"});
  }
  const std::string long_game =
      "1. e4 {" + std::string(3000, 'a') + "} e5 {" + std::string(3000, 'b') + "}\n";
  CHECK(outline(long_game + long_game + long_game) == Words{"2", "2", "2"});
  const std::string black = "[FEN \"4k3/8/8/8/8/8/8/4K3 b - - 0 1\"]\n\n";
  CHECK(outline(black + "1... Ke7\n1. Ke2 Ke8\n2. Ke1 *\n") == Words{"4"});
  CHECK(outline(black + "Ke7 {a}\n1. Ke2 Ke8\n1. e4\n") == Words{"3", "1"});
  CHECK(outline("[FEN \"" + kKings + "\"]\n0. Ke2 Ke7\n1. Ke1 *\n") == Words{"3"});
  CHECK(outline(black + "1... Ke7\n\n1. d4 d5 *\n") == Words{"1", "2"});
  CHECK(outline("1. e4 (\n1. d4 {[%eval 0.2]} ) 1... e5 *\n") == Words{"2"});
  CHECK(outline("1 e4 e5\n1 d4 d5\n") == Words{"2", "2"});
  CHECK(outline("1. e4 e5 1. Nf3 *\n") == Words{"3 first_move_again"});
}

TEST_CASE("what is no game has no row", "[pgn]") {
  const std::string game = "[Event \"a\"]\n\n1. e4 e5 *\n\n";
  CHECK(outline("# One\n" + game + "# Two\n// 2\n" + game) == Words{"2", "2"});
  CHECK(outline("[Event \"a\"]\n# b\n[White \"c\"]\n1. e4\n# Two\n" + game) == Words{"1", "2"});
  CHECK(outline("My games\n\n" + game + "Round 2: A - B\n" + game + "\xff") ==
        Words{"2 text_after_result", "2 text_after_result"});
  CHECK(outline(game + "{") == Words{"2 text_after_result"});
  CHECK(outline(game + "Sf3 Sc6 *\n") == Words{"2", "unknown_move"});
  CHECK(outline("[Event \"a\"]]\n[[White \"b\"]\n1. e4 *\n") == Words{"1 stray_bracket"});
  CHECK(outline("1. f3 e5 2. g4 Qh4\n# 0-1\n1. e4") == Words{"4", "1"});
  for (const std::string tag : {"[Site\n\"a b\"]", "[Site \"a\r\nb\"]", "[\nSite \"a b\"\n]"}) {
    INFO(tag);
    const std::string text = (game + "[Event \"a\"]\n").append(tag) + "\n[White \"c\"]\n1. d4 *\n";
    CHECK(outline(text) == Words{"2", "1"});
    CHECK(read_records(text, {.tags = {"Site"}}).at(1).tags == Words{"a b"});
  }
}

TEST_CASE("results and marks may be spelt in many ways", "[pgn]") {
  for (const auto& [text, result] : std::vector<std::pair<const char*, Result>>{
           {"1. e4 Nc60-1", Result::kBlackWins},
           {"1. e4 O-O1-0", Result::kWhiteWins},
           {"1. e4 e5+1/2-1/2", Result::kDraw},
           {"1. e4 e5 1/2-0", Result::kHalfToWhite},
           {"1. e4 e5 0-½", Result::kHalfToBlack},
           {"[Result \"0-1/2\"]\n1. e4 e5", Result::kHalfToBlack}}) {
    INFO(text);
    CHECK(outline(text) == Words{"2"});
    CHECK((read_records(text).at(0).declared == result));
  }
  CHECK(outline("1. e4 D e5 N 2. Nf3 N e6 *") == Words{"4"});
  CHECK(outline("1. e4 N f6 *") == Words{"ambiguous_move"});
}

TEST_CASE("clocks and evaluations are read in each program's units", "[pgn]") {
  for (const auto& [comment, expected] : std::vector<std::pair<std::string, Annotation>>{
           {"[%clk 0:04:44,7] [%eval 25,18]", {.clock = 284'700, .centipawns = 25}},
           {"[%clkc 0:09:00] [%clk 0:04:10] [%eval -0.31,20]",
            {.clock = 250'000, .centipawns = -31}},
           {"[%eval -130,0]", {.centipawns = -130}},
           {"[%evalp 1,2] [%eval 2]", {.centipawns = 200}},
           {"[%eval #-3,20]", {.mate = -3}}}) {
    INFO(comment);
    for (const char* end : {"} *", "}"}) {
      CHECK(
          (read_records("1. e4 {" + comment + end, {.annotations = true}).at(0).annotations.at(0) ==
           expected));
    }
  }
}

TEST_CASE("a game is Chess960 if its tag says so, or only that lets it castle", "[pgn]") {
  const auto start = [](const std::string& tags, const std::string& moves) {
    const std::string fen = "[FEN \"r5kr/8/8/8/8/8/8/R5KR w KQkq - 0 1\"]\n";
    return read_records(tags + fen + moves).at(0).fen.substr(24, 4);
  };
  CHECK(start("", "1. O-O *") == "HAha");
  CHECK(start("", "1. Kf1 *") == "- - ");
  for (const std::string name : {"Fischer Random", "chess-960", "FRC", "wild/fr"})
    CHECK(start("[Variant \"" + name + "\"]\n", "1. Kf1 *") == "HAha");
  CHECK(outline("[Variant \"Classical\"]\n1. e4 *\n[Variant \"Шахматы\"]\n1. e4 *") ==
        Words{"1", "unsupported_variant"});
}

TEST_CASE("what follows a FEN is counters or operations", "[fen]") {
  const std::string board = "4k3/8/8/8/8/8/8/4K3 w ";
  for (const char* bad : {"- - x 40", "- - 0 x", "- - NaN NaN", "- - - 1", "- - ? ?"}) {
    INFO(bad);
    CHECK(outline(board + bad) == Words{"bad_fen"});
  }
  for (const char* good : {"- - bm Kd1", "- - D1 5", "- - x 40;", "- - 0 1 x", "- - [0.5]"}) {
    INFO(good);
    CHECK(outline(board + good) == Words{"0"});
  }
  CHECK(as_cell(parse_fen(board + " - 0 1").errors).find("field is empty") != std::string::npos);
  const ReadRecord record = read_records(board + R"(- - c0 "a 5\" pawn; b"; c1 "C:\"; id "t";)",
                                         {.tags = {"c0", "c1", "id"}})
                                .at(0);
  CHECK(record.tags == Words{"a 5\" pawn; b", "C:\\", "t"});
}

}  // namespace
}  // namespace gridmate::test
