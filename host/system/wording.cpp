#include "host/system/wording.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "core/text/ascii.hpp"

namespace gridmate::system {

std::string with_commas(std::uint64_t number) { return with_commas(std::to_string(number)); }

std::string with_commas(std::string digits) {
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string duration_text(double seconds) {
  if (seconds < 0.9995) return fmt::format("{:.0f} ms", 1000 * seconds);
  if (seconds < 59.95) return fmt::format("{:.1f} s", seconds);
  if (seconds >= 100 * 3600) return abbreviated(seconds / (24 * 3600)) + " days";
  const auto whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> known) {
  constexpr std::size_t kLongestWord = 64;
  word = word.substr(0, kLongestWord);
  const auto distance = [word](std::string_view other) {
    std::vector<std::size_t> row(other.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char c : word) {
      std::size_t diagonal = row[0]++;
      for (std::size_t i = 1; i < row.size(); ++i) {
        const std::size_t replaced = diagonal + (to_lower(c) == other[i - 1] ? 0 : 1);
        diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
      }
    }
    return row.back();
  };
  return *std::ranges::min_element(known, {}, distance);
}

std::string abbreviated(double number) {
  if (number < 999.5) return fmt::format("{:.0f}", number);
  double scaled = number;
  for (const char prefix : std::string_view("kMGTPE")) {
    scaled /= 1000;
    if (scaled < 999.5) return fmt::format("{:.3g} {}", scaled, prefix);
  }
  return fmt::format("{:.2e}", number);
}

std::vector<std::string> split_command(std::string_view command) {
  if (const std::string path(command); access(path.c_str(), F_OK) == 0) {
    return {path.find('/') == std::string::npos ? "./" + path : path};
  }
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char c = command[at];
    if (quote == 0 && is_blank(c)) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (c == '\\' && quote != '\'' && at + 1 < command.size()) {
      words.back() += command[++at];
    } else if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw Error("the engine's command has an unclosed quote");
  if (words.empty()) throw Error("the engine's command is empty");
  return words;
}

std::string shell_quoted(const std::vector<std::string>& words) {
  const auto is_safe = [](char c) {
    return is_letter(c) || is_digit(c) ||
           std::string_view("+-./:_").find(c) != std::string_view::npos;
  };
  std::string line;
  for (const std::string& word : words) {
    if (!line.empty()) line += ' ';
    const bool bare = !word.empty() && std::ranges::all_of(word, is_safe);
    if (!bare) line += '\'';
    for (const char c : word) line += c == '\'' ? "'\\''" : std::string(1, c);
    if (!bare) line += '\'';
  }
  return line;
}

}  // namespace gridmate::system
