#include "tests/support/plain.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/sizes.hpp"
#include "tests/support/texts.hpp"

namespace gridmate::test {
namespace {

const formats::ReadOptions kEverything{.tags = {"White", "Event", "Opening"}, .annotations = true};

TEST_CASE("what the sites export is plain", "[plain]") {
  const PlainCheck check = check_plain(kSiteGames, kEverything);
  CHECK(check.agrees);
  CHECK(check.records == 3);
  CHECK(check.plain == 3);
}

TEST_CASE("a plain scanner reads as the tolerant reader does, or declines", "[plain]") {
  const auto make = GENERATE(games_text, epd_text, table_text, game_table_text);
  PlainCheck total;
  for (std::uint64_t seed = 0; seed < draws(40); ++seed) {
    const std::string clean = make(seed, 12);
    for (std::uint64_t round = 0; round < 40; ++round) {
      const std::string text = mangled(clean, 40 * seed + round, 8);
      formats::ReadOptions options = round % 2 == 0 ? kEverything : formats::ReadOptions{};
      options.chess960 = round % 5 == 0;
      const PlainCheck check = check_plain(text, options);
      if (!check.agrees) FAIL(text);
      total.records += check.records;
      total.plain += check.plain;
    }
  }
  CHECK(total.plain > total.records / 4);
  CHECK(total.plain < total.records * 9 / 10);
}

TEST_CASE("passing over unwanted games changes no record's number or line", "[plain]") {
  std::size_t passed_over = 0;
  const auto places = [&](const std::string& text, bool wanted) {
    const formats::ReadOptions options{.may_want_game = [wanted](auto /*tags*/) { return wanted; }};
    formats::Chunker chunker(std::make_shared<MemorySource>(text, MemorySource::Kind::kFile),
                             options, text.size());
    const formats::RecordBatch batch = chunker.next().value().parse();
    std::vector<std::uint32_t> lines{batch.line_count};
    for (const formats::Record& record : batch.records) {
      lines.push_back(record.line);
      passed_over += record.errors.empty() && record.item == formats::Record::kNoItem;
    }
    return lines;
  };
  for (std::uint64_t seed = 0; seed < draws(30); ++seed) {
    const std::string clean = games_text(seed, 12);
    for (std::uint64_t round = 0; round < 30; ++round) {
      const std::string text = mangled(clean, 30 * seed + round, 12);
      if (places(text, false) != places(text, true)) FAIL(text);
    }
  }
  CHECK(passed_over > draws(3000));
}

TEST_CASE("a device declines the tags that it could not spell", "[plain]") {
  const auto is_plain = [](const std::string& value, const std::string& wanted) {
    return check_plain("[White \"" + value + "\"]\n\n1. e4 *\n", {.tags = {wanted}}).plain == 1;
  };
  const std::string reordering{'\xe2', '\x80', '\xae'};
  CHECK(is_plain("R\xc3\xa9ti", "White"));
  CHECK(is_plain(std::string(255, 'a'), "White"));
  for (const std::string& value :
       std::vector<std::string>{"R\xe9ti", "a\\\\b", "a\x1b", reordering, std::string(256, 'a')}) {
    CHECK_FALSE(is_plain(value, "White"));
    CHECK(is_plain(value, "Black"));
  }
}

}  // namespace
}  // namespace gridmate::test
