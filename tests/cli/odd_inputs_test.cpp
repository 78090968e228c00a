// What the command says of inputs that are not what they seem.

#include <filesystem>
#include <fstream>

#include "host/formats/input.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

using namespace std::string_literals;

const std::string kOneGame = "[White \"a\"]\n\n1. e4 e5 *\n";

CommandResult label_text(const std::string& text, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"label", "-", "--columns", "plies"});
  return run_gridmate(flags, {.input = text});
}

TEST_CASE("what stands in place of the data is named", "[input]") {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n", "Git LFS"},
           {"\n<!DOCTYPE HTML>\n<title>404</title>", "HTML page"},
           {"\x28\xb5\x2f\xfd\x21\x07\x01\x09\0\0a"s, "needs a dictionary"},
           {"id,line\n1,e4 e5\n", "--moves-column"},
           {std::string(70'000, '\n') + "id,fen\n", "64 KiB"}}) {
    const CommandResult result = label_text(text);
    CHECK(result.status == 2);
    CHECK_THAT(result.err, has_text(cause));
  }
  CHECK(output_of(label_text("BZh91,moves\n1,e4\n")) == "plies\n1\n");
}

TEST_CASE("names in a code page are read with its name", "[input]") {
  const std::string game = "[White \"\xc8\xe2\xe0\xed\"]\n1. e4 *";
  CHECK(output_of(label_text(game, {"--tags", "White", "--encoding", "cp1251"})) ==
        "plies,tag_White\n1,Иван\n");
  CHECK_THAT(label_text(game, {"--encoding", "runes"}).err, has_text("iconv -l"));
}

TEST_CASE("UTF-16 without a byte order mark must be named", "[input]") {
  std::string game;
  for (const char c : "[White \"a?b\"]\n1. e4 *"s) game += {c, c == '?' ? '\xdc' : '\0'};
  const CommandResult unnamed = label_text(game);
  CHECK(unnamed.status == 2);
  CHECK_THAT(unnamed.err, has_text("no byte order mark") && has_text("--encoding utf-16le"));
  CHECK(label_text(game, {"--encoding", "cp1251"}).err == unnamed.err);
  // Half a surrogate pair must not put the rest out of step.
  CHECK(output_of(label_text(game, {"--tags", "White", "--encoding", "utf-16le"})) ==
        "plies,tag_White\n1,a\ufffdb\n");
}

TEST_CASE("a tag that no record has gets a warning", "[input]") {
  const std::string said = label_text(kOneGame, {"--tags", "white,Whtie"}).err;
  CHECK_THAT(said, has_text("no record has 'Whtie'") && !has_text("'white'"));
}

TEST_CASE("links lead to each file once", "[input]") {
  const ScratchFolder folder;
  const std::string file = folder.write("in/real/a.pgn", kOneGame);
  folder.write("in/desktop.ini", "[.ShellClassInfo]\n");
  std::filesystem::create_directory_symlink("real", folder.path("in/alias"));
  std::filesystem::create_directory_symlink("..", folder.path("in/real/loop"));
  std::filesystem::create_symlink("real/a.pgn", folder.path("in/latest.pgn"));
  CHECK(formats::Inputs({folder.path("in")}).paths() == std::vector{file});
}

TEST_CASE("a file may grow while it is read, but not change", "[input]") {
  const ScratchFolder folder;
  const std::string path = folder.write("a.pgn", kOneGame);
  last_write_time(std::filesystem::path(path),
                  std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
  const auto source = formats::Inputs({path}).next();
  std::string buffer(8, ' ');
  std::ofstream(path, std::ios::app) << kOneGame;
  CHECK(source->read_at(0, buffer) == buffer.size());
  std::ofstream(path) << "[White \"b\"]\n\n1. d4 d5 *\n" << kOneGame;
  CHECK_THROWS_WITH(source->read_at(0, buffer), has_text("rewritten"));
}

}  // namespace
}  // namespace gridmate::test
