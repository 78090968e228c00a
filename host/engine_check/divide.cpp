#include "host/engine_check/foreign_engine.hpp"

#include <algorithm>
#include <span>

#include "host/formats/table.hpp"
#include "host/formats/text.hpp"

namespace gridmate::jobs {
namespace {

using formats::parse_count;
using Words = std::span<const std::string>;

/// Words that may stand between a move and its count, or lead up to a total.
constexpr auto kCountWords =
    std::to_array<std::string_view>({"count", "leaf", "leaves", "node", "nodes", "of", "perft",
                                     "positions", "result", "searched", "total", "visited"});

/// Words that say nothing here, as in "info string move e2e4".
constexpr auto kFillers =
    std::to_array<std::string_view>({"-", "currmove", "info", "string", "move"});

bool is_separator(char c) {
  return is_blank(c) || std::string_view(":=,;()[]|>").find(c) != std::string_view::npos;
}

/// In lower case. "1,234", "1.234" and "e8=Q" each stay one word, without their punctuation.
std::vector<std::string> split(std::string_view line) {
  const auto at = [&](std::size_t i) { return i < line.size() ? to_lower(line[i]) : ' '; };
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (at(i) == '\x1b') {  // a colour code, which ends in a letter
      while (i < line.size() && !is_letter(at(i))) ++i;
      continue;
    }
    const bool group = std::string_view(".'_").find(at(i)) != std::string_view::npos &&
                       is_digit(at(i + 2)) && is_digit(at(i + 3)) && !is_digit(at(i + 4)) &&
                       !words.back().starts_with('0');
    const bool thousands = (at(i) == ',' || group) && !words.back().empty() &&
                           std::ranges::all_of(words.back(), is_digit) && is_digit(at(i + 1));
    const bool promotion = at(i) == '=' && is_letter(at(i + 1)) && is_separator(at(i + 2));
    if (thousands || promotion) continue;
    if (is_separator(at(i))) {
      words.emplace_back();
    } else {
      words.back() += at(i);
    }
  }
  std::erase_if(words, [](const std::string& word) {
    return word.empty() || std::ranges::count(kFillers, word) > 0;
  });
  return words;
}

std::optional<std::string> parse_move(std::string word) {
  std::erase_if(word, [](char c) { return c == '-' || c == 'x' || c == '+' || c == '#'; });
  if (word == "oo") return "O-O";
  if (word == "ooo") return "O-O-O";
  const auto square_at = [&](std::size_t i) {
    return i + 1 < word.size() && word[i] >= 'a' && word[i] <= 'h' && word[i + 1] >= '1' &&
           word[i + 1] <= '8';
  };
  if (square_at(1) && word.find_first_of("kqrbnp") == 0) word.erase(0, 1);
  const bool fits = word.size() == 4 || (word.size() == 5 && is_letter(word[4]));
  return fits && square_at(0) && square_at(2) ? std::optional(word) : std::nullopt;
}

bool is_count_word(const std::string& word) { return std::ranges::count(kCountWords, word) > 0; }

/// The number that follows nothing but count words.
std::optional<Count> leading_count(Words words) {
  const auto number = std::ranges::find_if_not(words, is_count_word);
  return number != words.end() ? parse_count(*number) : std::nullopt;
}

std::optional<Count> parse_total(Words words) {
  const auto is_number = [&](std::size_t i) { return i < words.size() && parse_count(words[i]); };
  if (words.empty()) return std::nullopt;
  if (is_number(0)) {  // "8902" or "8902 nodes"
    return words.size() == 1 || words[1] == "nodes" ? parse_count(words[0]) : std::nullopt;
  }
  if (words[0] == "perft" && is_number(1)) {  // "perft(3) = 8902"
    return leading_count(words.subspan(2));
  }
  if (words[0] == "depth" || words[0] == "time") {  // "depth 3 time 1 nodes 8902"
    return leading_count({std::ranges::find(words, "nodes"), words.end()});
  }
  return leading_count(words);
}

}  // namespace

void Divide::read(std::string_view line) {
  const std::vector<std::string> words = split(line);
  // The moves may be numbered.
  const std::size_t first = words.size() > 2 && is_digit(words[0][0]) ? 1 : 0;
  if (const auto move = words.empty() ? std::nullopt : parse_move(words[first])) {
    if (const auto count = leading_count(Words(words).subspan(first + 1))) {
      entries.push_back({*move, *count});
    }
  } else if (!total) {
    total = parse_total(words);
  }
}

}  // namespace gridmate::jobs
