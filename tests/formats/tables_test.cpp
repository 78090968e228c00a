// Games and positions in tables of text. tests/cli/test_tables.py has Parquet and Arrow.

#include "tests/support/outline.hpp"
#include "tests/support/positions.hpp"

namespace gridmate::test {
namespace {

using Words = std::vector<std::string>;

const std::string kInitial = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

TEST_CASE("tables of positions are recognised by their content", "[table]") {
  const std::string& a = kInitial;
  const std::string& b = kKings;
  const Words texts{
      "id,FEN\n1," + a + "\n2," + b,
      "My positions\n\nid;fen;note\r\n1;" + a + ";\r\n;;\r\n2;" + b + ";x\r\n",
      "\xef\xbb\xbf\"id\",\"note\",\"board\"\n\"1\",\"x,\n\"\"y\"\"\n\",\"" + a + "\"\n2,, " + b,
      "position\tid\n" + a + "\t1\n" + b + "\t2\n",
      "id,moves,before\n1,e2e4," + a + "\n2,e1e2," + b,
      "# note\n" + a + " id 1;\n\n" + b + " bm Kd1; id \"2\";\n",
      R"({"id":1,"board":")" + a + "\",\"n\":NaN}\n" + R"({"board":")" + b +
          R"(","id":"2","n":1180591620717411303424})",
      R"([{"id":1,"fen":")" + a + R"("},{"id":2,"fen":")" + b + "\"}]"};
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
}

TEST_CASE("a bad row of positions gets an error", "[table]") {
  const std::string& a = kInitial;
  CHECK(outline("id,fen\n1\n2,\"" + a + "\n3," + a) == Words{"missing_fen", "bad_row", "0"});
  CHECK(outline("{\"id\":1}\n{\"fen\":\n[]") == Words{"missing_fen", "bad_json", "bad_json"});
  CHECK(outline("a1,lost,1500\na2," + a + ",1600") == Words{"bad_fen", "0"});
  CHECK(outline("0,1\nx," + a) == Words{"0"});
  CHECK(outline(R"({"a":null,"b":")" + a + "\"}\n" + R"({"a":")" + a + "\"}") ==
        Words{"missing_fen", "0"});
  CHECK(outline("fen,variant\n" + a + ",atomic\n" + a + ",Najdorf") ==
        Words{"unsupported_variant", "0"});
  CHECK(read_records("fen,variant\n" + a + ",chess960").at(0).fen.find("HAha") !=
        std::string::npos);
  CHECK_THROWS_WITH(read_records("fen" + std::string(70'000, ',') + "\n" + a), has_text("64 KiB"));
}

TEST_CASE("every table of the same games gives the same records", "[table]") {
  const std::string first = R"({"id":"a","moves":"e4 e5","result":"1-0"})";
  const std::string second = R"({"id":"b","moves":["d4","d5","c4"],"x":{"y":["}"]}})";
  const Words texts{
      "id,moves,Result\na,e4 e5,1-0\nb,d2d4 d7d5 c2c4,\n",
      "sep=;\r\nid;AN\r\na;1. e4 e5 1-0\r\n;\r\nb;\"1. d4 {a; \"\"b\"\"} d5\r\n2. c4\"\r\n",
      "id\tmovetext\tresult\na\t['e4', 'e5']\t1-0\nb\td4 d5 c4\t?",
      "pgn,id\n\"[Result \"\"1-0\"\"]\n\n1. e4 e5\n\",a\n\"[id \"\"b\"\"]\r\r1. d4 d5 ;x\rc4\",c",
      "\tmoves\tid\tresult\n0\te4 e5\ta\t1-0\n1\td4 d5 c4\tb\t\n",
      first + "\n" + second,
      "\xef\xbb\xbf[" + first + "," + second + "]",
      "[\r\n  " + first + ",\r\n  " + second + "\r\n]\r\n",
      "{\"n\":\"[\\\"\",\"players\":[{\"a\":1}],\"data\":{\"games\":[\n" + first + ",\n" + second +
          "\n]}}",
      "{\"games\":[" + first + "]}\n{\"games\":[" + second + "]}\n",
      "{\n " + first.substr(1) + "\n{\n " + second.substr(1)};
  const std::vector<ReadRecord> expected = read_records("1. e4 e5 1-0\n1. d4 d5 2. c4");
  for (const std::string& text : texts) {
    INFO(text);
    REQUIRE(outline(text) == Words{"2", "3"});
    const std::vector<ReadRecord> records = read_records(text, {.tags = {"id"}});
    CHECK(Words{records[0].tags[0], records[1].tags[0]} == Words{"a", "b"});
    CHECK((records[0].declared == Result::kWhiteWins));
    CHECK_FALSE(records[1].declared);
    CHECK((records[0].tokens == expected[0].tokens));
  }
}

TEST_CASE("a game starts from its own FEN, or else from a column's", "[table]") {
  const auto start = [](const std::string& text, const formats::ReadOptions& options = {}) {
    const ReadRecord record = read_records(text, options).at(0);
    return record.tokens.empty() ? "a position" : record.fen;
  };
  CHECK(start("initialFen,moves\n" + kKings + ",Ke2") == kKings);
  CHECK(start("initialFen,moves\nstartpos,e4") == kInitial);
  CHECK(start("fen,moves\n" + kKings + ",Ke2") == "a position");
  CHECK(start("fen,moves\n" + kKings + ",Ke2", {.moves_column = "moves"}) == kKings);
  CHECK(start(kKings + ",Ke2", {.fen_column = "1", .moves_column = "2"}) == kKings);
  CHECK(start("initialFen,pgn\n" + kInitial + ",\"[FEN \"\"" + kKings + "\"\"] Ke2\"") == kKings);
  CHECK(start("initialFen,moves\n" + kKings + ",Ke2", {.wants_positions = true}) == "a position");
  CHECK_THROWS_WITH(read_records("id,line\n1,e4", {.moves_column = "game"}),
                    has_text("'id', 'line'"));
}

TEST_CASE("a row is one record, whatever its cell holds", "[table]") {
  CHECK(outline("id,moves,variant\n1,,\n2\n3,e4 1-0 d4,\n4,\"1. e4\n1. d4\",\n5,e4 {,\n"
                "6,e4,atomic\n7,e4 {a,b,c} e5,\n8,e4 1-0 White won,\n9,1-0,\n") ==
        Words{"0", "missing_moves", "several_games", "several_games", "unclosed_comment",
              "unsupported_variant", "bad_row", "1 text_after_result", "0"});
  CHECK(outline(R"([{"moves":"e4"},7,{"moves":null},{"moves" "e4"},{"moves":"e4"}])") ==
        Words{"1", "bad_json", "missing_moves", "bad_json", "1"});
  CHECK(outline("id,moves\n1,20\n2,#N/A\n") == Words{"unknown_move", "unknown_move"});
  CHECK(outline(R"([{"moves":{"0":"e4"}},{"moves":"e4","variant":{"key":"standard"}}])") ==
        Words{"bad_json", "1"});
  CHECK(outline(R"({"moves":"e4","rules":"kingofthehill"})") == Words{"unsupported_variant"});
  CHECK_THROWS_WITH(read_records(R"([{"moves":"e4"},{"mo)"), has_text("truncated"));

  const std::string long_game =
      "\"[Event \"\"a\"\"]\n\n1. e4\n{" + std::string(40'000, 'x') + "}\"\n";
  CHECK(outline("pgn\n" + long_game + long_game) == Words{"1", "1"});
}

TEST_CASE("a record in a JSON array has the line on which it starts", "[table]") {
  const std::string text = "[\n{\"an\":\"e4\"},{\"an\":\n\"d4\"},\r\n\r{\"an\":\"c4\"}]";
  CHECK(reads_the_same_in_pieces(text, {}));
  std::vector<std::uint64_t> lines;
  for (const ReadRecord& record : read_records(text)) lines.push_back(record.line);
  CHECK(lines == std::vector<std::uint64_t>{2, 2, 5});
}

TEST_CASE("bare moves are a game a line", "[table]") {
  CHECK(outline("e2e4 e7e5\r\n\r\n# a\r\nd4 d5 {1 b} c4\r\ne4") == Words{"2", "3", "1"});
  CHECK(outline("e4 e5\nBc4 Nc6 1-0") == Words{"4"});
  CHECK(outline("e4\ne5\nNf3") == Words{"3"});
}

}  // namespace
}  // namespace gridmate::test
