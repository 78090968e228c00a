#include <csignal>
#include <thread>

#include "include/gridmate/gridmate.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/positions.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

using Strings = std::vector<std::string>;

const std::string kBareKings = "4k3/8/8/8/8/8/8/4K3 w - -";

/// -1 for a missing value.
std::vector<std::int64_t> numbers_in(BatchReader& reader, std::string_view column) {
  std::vector<std::int64_t> numbers;
  while (const std::optional<Batch> batch = reader.next()) {
    for (std::size_t row = 0; row < batch->size(); ++row) {
      const Value value = batch->at(row, column);
      numbers.push_back(value == Value() ? -1 : std::get<std::int64_t>(value));
    }
  }
  return numbers;
}

struct Impatience {};

RunOptions giving_up_at_poll(int last) {
  return {.backend = "cpu", .poll = [last, polls = std::make_shared<int>(0)] {
            if (++*polls == last) throw Impatience();
          }};
}

TEST_CASE("The library counts paths", "[api]") {
  CHECK(perft(kStartFen, 4) == 197'281);
  CHECK(perft(kStartFen, 1, {.moves = {"e2e4", "e7e5"}}) == 29);
  CHECK(perft_each({kKiwipete, kBareKings}, 2) == std::vector<NodeCount>{{0, 2039}, {0, 25}});
  CHECK(divide(kStartFen, 3).at("e2e4") == 600);
  CHECK(legal_moves(kBareKings) == Strings{"e1d1", "e1d2", "e1e2", "e1f1", "e1f2"});
  CHECK(to_string(NodeCount{1, 1}) == "18446744073709551617");
  CHECK(NodeCount{1, 1} != 1);
}

TEST_CASE("The library names what it cannot use", "[api]") {
  CHECK_THROWS_AS(perft("junk", 1), BadArgument);
  CHECK_THROWS_AS(perft(kStartFen, -1), BadArgument);
  CHECK_THROWS_AS(divide(kStartFen, 0), BadArgument);
  CHECK_THROWS_AS(label_files({}), BadArgument);
  CHECK_THROWS_WITH(perft_each({kKiwipete, ""}, 1), has_text("fens:2: missing_fen"));
  CHECK_THROWS_WITH(label_files({"missing.pgn"}), has_text("missing.pgn"));
  CHECK_THROWS_WITH(label_fens({}, {.columns = {"fenn"}}), has_text("no column 'fenn'"));
}

TEST_CASE("The library gives a row for each FEN, and warns on the calling thread", "[api]") {
  Strings fens;
  std::vector<std::int64_t> expected;
  for (int i = 0; i < 5000; ++i) {
    fens.insert(fens.end(), {kKiwipete, "", kBareKings});
    expected.insert(expected.end(), {48, -1, 5});
  }
  Strings warnings;
  const auto on_warning = [&, caller = std::this_thread::get_id()](const std::string& message) {
    warnings.push_back(std::this_thread::get_id() == caller ? message : "on another thread");
  };
  BatchReader reader = label_fens(fens, {.run = {.verify = 0.01, .on_warning = on_warning}});
  CHECK(!reader.summary());
  CHECK(numbers_in(reader, "legal_moves") == expected);
  CHECK(!reader.next());
  CHECK(warnings == Strings{"fens:2: missing_fen: the value is empty [and 4,999 more like it]"});
  CHECK(reader.summary().value_or(Summary{}).bad_records == 5000);
}

TEST_CASE("The library labels files", "[api]") {
  const ScratchFolder folder;
  const std::string path =
      folder.write("games.pgn", "[White \"A\"]\n\n1. f3 e5 2. g4 Qh4# 0-1\n\n1. e5 *\n");
  BatchReader reader = label_files(
      {path}, {.columns = {"in_check", "black_king"}, .tags = {"White"}, .strict = true});
  CHECK(reader.columns() == Strings{"in_check", "black_king", "tag_White"});
  const Batch batch = reader.next().value();  // NOLINT(bugprone-unchecked-optional-access)
  CHECK(batch.at(0, 0) == Value(true));
  CHECK(batch.at(0, 1) == Value(std::uint64_t{1} << 60));
  CHECK(batch.at(0, "tag_White") == Value(std::string_view("A")));
  CHECK_THROWS_AS(batch.at(2, 0), BadArgument);
  CHECK_THROWS_AS(batch.at(0, 3), BadArgument);
  CHECK_THROWS_AS(batch.at(0, "fen"), BadArgument);
  const auto read_on = [&] { numbers_in(reader, "plies"); };
  CHECK_THROWS_AS(read_on(), CheckFailed);
}

TEST_CASE("The library has every option of the command", "[api]") {
  const ScratchFolder folder;
  BatchReader stats =
      perft_rows({}, {{"depth", "3"}, {"stats", "true"}, {"checkpoint", folder.path("saved")}});
  const Batch batch = stats.next().value();  // NOLINT(bugprone-unchecked-optional-access)
  CHECK(batch.at(0, "captures") == Value(std::string_view("34")));
  CHECK(folder.has("saved/perft.journal"));

  const std::string suite =
      folder.write("suite.epd", kBareKings + " ;D1 5\n" + kKiwipete + " ;D1 47\n");
  CHECK(perft_rows({suite}, {{"shard", "1/2"}}).save(folder.path("first.csv")).rows == 1);
  CHECK_THAT(read_file(folder.path("first.csv")), has_text(",5,5,true"));
  CHECK_THROWS_WITH(
      perft_rows({suite}, {}).save(folder.path("all.csv")),
      has_text("1 of 2 stated counts wrong") && has_text("suite.epd:2: depth 1 has 48"));

  CHECK(label_files({suite}, {.columns = {"legal_moves"}, .options = {{"columns", "in_check"}}})
            .save(folder.path("parts/"), "tsv")
            .records == 2);
  CHECK(read_file(folder.path("parts/part-00001.tsv")) ==
        "legal_moves\tin_check\n5\tfalse\n48\tfalse\n");

  CHECK_THROWS_WITH(perft_rows({}, {{"deep", "3"}}), has_text("no option 'deep'"));
  CHECK_THROWS_WITH(perft_rows({}, {{"depth", "3"}, {"max_depth", "3"}}),
                    "max_depth excludes depth");
  CHECK_THROWS_AS(label_files({suite}, {.options = {{"per_ply", "yes"}}}), BadArgument);
  BatchReader few = label_fens({kKiwipete, kBareKings}, {.options = {{"where", "pieces < 5"}}});
  CHECK(numbers_in(few, "index") == std::vector<std::int64_t>{2});
}

TEST_CASE("A caller of the library can stop waiting", "[api]") {
  CHECK_THROWS_AS(perft(kBareKings, 30, {.hash = false, .run = giving_up_at_poll(2)}), Impatience);

  BatchReader reader =
      label_fens(Strings(100'000, kKiwipete), {.mate = 3, .run = giving_up_at_poll(10)});
  CHECK_THROWS_AS(numbers_in(reader, "index"), Impatience);
}

TEST_CASE("The library leaves signals alone", "[api]") {
  const auto handlers = [] {
    std::vector<void (*)(int)> found;
    for (const int signal : {SIGINT, SIGTERM, SIGPIPE, SIGALRM}) {
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      found.push_back(action.sa_handler);
    }
    return found;
  };
  const auto before = handlers();
  const auto look = [&] {
    CHECK(handlers() == before);
    throw Impatience();
  };
  CHECK_THROWS_AS(perft(kBareKings, 30, {.hash = false, .run = {.backend = "cpu", .poll = look}}),
                  Impatience);
  CHECK(handlers() == before);
}

}  // namespace
}  // namespace gridmate::test
