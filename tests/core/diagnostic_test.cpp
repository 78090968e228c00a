#include "core/diagnostic.hpp"

#include "tests/support/catch.hpp"

namespace gridmate::test {
namespace {

TEST_CASE("an option is spelt for its reader, and other words never change", "[diagnostic]") {
  const Diagnostic found{"code",
                         "'--per_ply {}' needs " + OptionName{"per_ply"} + " or " + kMemoryOption,
                         {"a.pgn", 6},
                         9,
                         {"twice"}};
  CHECK(found.text(Spelling::kFlags) ==
        "a.pgn:6: code: '--per_ply {}' needs --per-ply or --memory (line 9) [twice]");
  CHECK(found.text() == "a.pgn:6: code: '--per_ply {}' needs per_ply or memory (line 9) [twice]");

  const Failure<BadArgument> thrown(found);
  CHECK(diagnostic_of(thrown) == found);
  CHECK(thrown.what() == found.text());
  CHECK(diagnostic_of(Error("plain")).text() == "plain");
}

}  // namespace
}  // namespace gridmate::test
