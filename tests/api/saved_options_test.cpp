// An option that changes what a job saves must also tell that job from others, or a run would
// resume from the wrong work. A new option fails here until it is one or the other.

#include <map>

#include "host/api/options.hpp"
#include "host/label/parts/saved.hpp"
#include "host/perft/tasks/saved_job.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

/// `deciding` has a value for each option that `identity` must see; `others` says why not.
template <class Request, class Identity>
void check_saved_options(const std::map<std::string, std::string>& deciding,
                         const std::map<std::string, std::string>& others, Identity identity) {
  const auto stored = [&](const Request& request) {
    return store::encode(identity(request), {'\t', '\n'});
  };
  Request plain;
  const api::OptionTable table = api::options_of(plain);
  for (const api::Option& option : table.options()) {
    if (option.group != api::Option::Group::kJob || others.contains(option.name)) continue;
    CAPTURE(option.name);
    REQUIRE(deciding.contains(option.name));
    Request request;
    api::options_of(request).set(option.name, deciding.at(option.name));
    CHECK(stored(request) != stored(plain));
  }
}

TEST_CASE("a manifest has each option that decides the parts", "[parts]") {
  const ScratchFolder tables;
  check_saved_options<jobs::LabelRequest>(
      {{"tags", "White"},       {"fen_column", "a"},
       {"moves_column", "a"},   {"per_ply", "true"},
       {"unique", "true"},      {"unique_games", "true"},
       {"where", "in_check"},   {"position", "x"},
       {"reaches", "in_check"}, {"unique_moves", "true"},
       {"sample", "0.5"},       {"split", "a=1"},
       {"seed", "1"},           {"move_space", "lc0"},
       {"winnability", "full"}, {"budget", "9"},
       {"mate", "1"},           {"syzygy", tables.path()},
       {"encoding", "cp1251"},  {"chess960", "true"},
       {"verify", "all"}},
      {{"INPUT", "in the plan"},
       {"part_size", "in the plan"},
       {"columns", "in the schema"},
       {"shard", "shards share a folder"},
       {"scratch", "no row changes"},
       {"strict", "no row changes"},
       {"timings", "no row changes"}},
      [](const jobs::LabelRequest& request) { return identity_of({}, request, {}, ".pgn"); });
}

TEST_CASE("a checkpoint has each option that decides its counts", "[perft]") {
  std::map<std::string, std::string> others;
  for (const char* name : {"INPUT", "fen", "chess960_starts", "fen_column", "moves", "depth",
                           "max_depth", "encoding", "chess960"})
    others[name] = "each batch is known by its positions and depths";
  for (const char* name : {"tags", "checkpoint", "strict", "verify", "timings"})
    others[name] = "no count changes";
  check_saved_options<jobs::PerftRequest>({{"divide", "true"},
                                           {"stats", "true"},
                                           {"unique", "true"},
                                           {"no_hash", "true"},
                                           {"subtrees", "a.csv"},
                                           {"shard", "1/2"}},
                                          others, [](const jobs::PerftRequest& request) {
                                            return identity_of(jobs::PerftCase{}, request);
                                          });
}

}  // namespace
}  // namespace gridmate::test
