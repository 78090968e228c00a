#include "tests/support/records.hpp"

#include "core/notation.hpp"
#include "host/formats/excerpt.hpp"
#include "host/formats/notation/uci.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/games.hpp"
#include "tests/support/positions.hpp"

namespace gridmate::test {
namespace {

using formats::parse_fen;
using Words = std::vector<std::string>;

const std::string kStart = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

std::string_view code_of(std::string_view cell) { return cell.substr(0, cell.find(':')); }

/// For each record, its error's code, or else its plies and its warning's code.
Words outline(std::string_view text) {
  CHECK(reads_the_same_in_pieces(text, {}));
  Words words;
  for (const ReadRecord& record : read_records(text)) {
    std::string word(code_of(record.error));
    if (word.empty()) word = std::to_string(record.tokens.size());
    words.push_back(record.warning.empty() ? word
                                           : word.append(" ").append(code_of(record.warning)));
  }
  return words;
}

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
           {"position fen 4k3/8/8/8/8/8/8/4K3 w - - 0 1 moves e1e2", "bad_fen"},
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

TEST_CASE("tables and JSON Lines are recognised by their content", "[table]") {
  const std::string& a = kStart;
  const std::string& b = kKings;
  const Words texts{
      "id,FEN\n1," + a + "\n2," + b,
      "My positions\n\nid;fen;note\r\n1;" + a + ";\r\n;;\r\n2;" + b + ";x\r\n",
      "\xef\xbb\xbf\"id\",\"note\",\"board\"\n\"1\",\"x,\n\"\"y\"\"\n\",\"" + a + "\"\n2,, " + b,
      "position\tid\n" + a + "\t1\n" + b + "\t2\n",
      "# note\n" + a + " id 1;\n\n" + b + " bm Kd1; id \"2\";\n",
      R"({"id":1,"fen":")" + a + "\"}\n" + R"({"board":")" + b + R"(","id":"2"})"};
  for (const std::string& text : texts) {
    INFO(text);
    const std::vector<ReadRecord> records = read_records(text, {.tags = {"id"}});
    REQUIRE(records.size() == 2);
    CHECK(Words{records[0].fen, records[1].fen} == Words{a, b});
    CHECK(Words{records[0].tags[0], records[1].tags[0]} == Words{"1", "2"});
    CHECK(reads_the_same_in_pieces(text, {}));
  }
  CHECK(read_records("4k3/8/8/8/8/8/8/4K3 w - -\t35\n").at(0).fen == b);  // a score, not a clock
  CHECK(read_records("fen,after\n" + a + "," + b, {.fen_column = "after"}).at(0).fen == b);
  CHECK(read_records(a + "," + b, {.fen_column = "2"}).at(0).fen == b);
  CHECK_THROWS_AS(read_records("id,fen\n1," + a, {.fen_column = "board"}), Error);
  CHECK(outline("id,fen\n1\n2,\"" + a + "\n3," + b) == Words{"missing_fen", "bad_row", "0"});
  CHECK(outline("{\"id\":1}\n{\"fen\":\n[]") == Words{"missing_fen", "bad_json", "bad_json"});
}

}  // namespace
}  // namespace gridmate::test
