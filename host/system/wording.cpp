#include "host/system/wording.hpp"

#include <fmt/format.h>

#include <cmath>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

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

}  // namespace gridmate::system
