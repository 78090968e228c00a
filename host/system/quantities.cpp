#include "host/system/quantities.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <string>

#include "core/error.hpp"
#include "core/text/ascii.hpp"

namespace gridmate::system {
namespace {

struct Quantity {
  double number = NAN;
  std::string unit;  ///< in lower case
};

Quantity parse_quantity(std::string_view text) {
  Quantity quantity;
  const char* end = text.data() + text.size();
  for (const char c :
       std::string_view(std::from_chars(text.data(), end, quantity.number).ptr, end)) {
    if (c != ' ') quantity.unit += to_lower(c);
  }
  return quantity;
}

double parse_fraction(std::string_view text, std::string_view expected) {
  const auto [number, unit] = parse_quantity(text);
  const double share = unit == "%" ? number / 100 : number;
  if ((unit.empty() || unit == "%") && share >= 0 && share <= 1) return share;
  reject_value(text, expected);
}

std::uint64_t parse_size(std::string_view text, double smallest, std::string_view expected) {
  const auto [number, unit] = parse_quantity(text);
  double bytes = unit.empty() || unit == "b" ? number : NAN;
  double scale = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    scale *= 1024;
    if (unit == prefix || unit == prefix + "b" || unit == prefix + "ib") bytes = number * scale;
  }
  if (bytes >= smallest && bytes < 0x1p60) return static_cast<std::uint64_t>(bytes);
  reject_value(text, expected);
}

}  // namespace

void reject_value(std::string_view text, std::string_view expected) {
  throw Error(fmt::format("expected {}, not '{}'", expected, text));
}

std::uint64_t parse_whole_number(std::string_view text, std::uint64_t lowest,
                                 std::uint64_t highest) {
  std::uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || number < lowest || number > highest) {
    reject_value(text, fmt::format("a whole number from {} to {}", lowest, highest));
  }
  return number;
}

std::size_t parse_memory(std::string_view text) {
  // A bare "512" is far more likely to mean megabytes than bytes.
  return parse_size(text, 0x1p16, "a size of at least 64K, such as 512M or 4G");
}

std::uint64_t parse_part_size(std::string_view text) {
  return parse_size(text, 0x1p10, "a size of at least 1K, such as 256K or 1G");
}

double parse_share(std::string_view text) {
  return text == "all" ? 1 : parse_fraction(text, "'all' or a fraction from 0 to 1");
}

double parse_tolerance(std::string_view text) {
  return parse_fraction(text, "a fraction from 0 to 1, such as 0.1 or 10%");
}

std::chrono::milliseconds parse_seconds(std::string_view text) {
  const auto [number, unit] = parse_quantity(text);
  double seconds = unit.empty() || unit == "s" ? number : NAN;
  if (unit == "m" || unit == "min") seconds = 60 * number;
  if (unit == "h") seconds = 3600 * number;
  if (seconds >= 0.001 && seconds <= 1e6) {
    return std::chrono::milliseconds(std::lround(1000 * seconds));
  }
  reject_value(text, "seconds, from 0.001 to 1000000, or a time such as 10m or 2h");
}

}  // namespace gridmate::system
