// Releases have stored these texts, and their work resumes only while they stay the same.

#include <fmt/ranges.h>

#include <map>

#include "host/api/marked_table.hpp"
#include "host/api/options.hpp"
#include "tests/support/catch.hpp"

namespace gridmate::test {
namespace {

template <class Request>
store::SavedOptions saved_with(const std::map<std::string, std::string>& options) {
  Request request;
  for (const auto& [name, value] : options) api::options_of(request).set(name, value);
  api::note_saved_options(request);
  return request.saved;
}

std::string text_of(const store::SavedOptions& saved) {
  return fmt::format("{} {} | {}", store::encode(saved.traits, {'=', ';'}),
                     fmt::join(saved.stamp, " "), fmt::join(saved.stamp_of_subtrees, " "));
}

TEST_CASE("a manifest has its options in the order of the releases", "[parts]") {
  const store::SavedOptions saved = saved_with<jobs::LabelRequest>({{"moves_column", "m"},
                                                                    {"encoding", "cp1251"},
                                                                    {"unique", "true"},
                                                                    {"unique_games", "true"},
                                                                    {"where", "w"},
                                                                    {"unique_moves", "true"},
                                                                    {"reaches", "r"},
                                                                    {"position", "p"},
                                                                    {"sample", "0.5"},
                                                                    {"split", "a=0.25,b=0.75"},
                                                                    {"seed", "3"},
                                                                    {"move_space", "lc0"},
                                                                    {"tags", "White"},
                                                                    {"format", "pgn"},
                                                                    {"strict", "true"},
                                                                    {"shard", "1/2"}});
  CHECK(store::encode(saved.traits, {'=', ';'}) ==
        "--fen-column=;--moves-column=m;--encoding=cp1251;--unique=true;--unique-games=true;"
        "--where=w;--unique-moves=true;--reaches=r;--position=p;--sample=0.5;--split a=0.25;"
        "--split b=0.75;--seed=3;--move-space=lc0;--tags=White;--chess960=false;--per-ply=false;"
        "--winnability=;--budget=250000;--mate=0;--syzygy=;--verify=0;");
}

TEST_CASE("checkpoints and stamps spell perft's options as the releases did", "[perft]") {
  CHECK(text_of(saved_with<jobs::PerftRequest>(
            {{"stats", "true"}, {"no_hash", "true"}, {"tags", "id"}, {"shard", "2/3"}})) ==
        "--divide=off;--stats=on;--unique=off;--no-hash=on;--subtrees=off;--shard=2/3; "
        "false true false id | false true");
}

TEST_CASE("a new option is saved after the others, and only when it is set", "[perft][parts]") {
  const auto saved = [](bool is_set) {
    api::MarkedTable row;
    row(api::saved_if_set(is_set)).add_switch("new_one", is_set, "");
    row(api::always_saved(0, 1)).add_switch("old", is_set, "");
    return text_of(std::move(row).saved_options());
  };
  CHECK(saved(false) == "--old=0;  | ");
  CHECK(saved(true) == "--old=0;--new-one=true; new_one=true | ");
}

}  // namespace
}  // namespace gridmate::test
