#include "host/cli/option_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <string>

#include "core/error.hpp"

namespace gridmate::cli {
namespace {

constexpr int kHighestDevice = 1023;
constexpr std::uint64_t kMostShards = 1'000'000;

[[noreturn]] void reject(std::string_view text, std::string_view expected) {
  throw Error(fmt::format("expected {}, not '{}'", expected, text));
}

struct Quantity {
  double number = NAN;
  std::string unit;  ///< in lower case
};

Quantity parse_quantity(std::string_view text) {
  Quantity quantity;
  const char* end = text.data() + text.size();
  for (const char c :
       std::string_view(std::from_chars(text.data(), end, quantity.number).ptr, end)) {
    if (c != ' ') quantity.unit += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return quantity;
}

double parse_fraction(std::string_view text, std::string_view expected) {
  const auto [number, unit] = parse_quantity(text);
  const double share = unit == "%" ? number / 100 : number;
  if ((unit.empty() || unit == "%") && share >= 0 && share <= 1) return share;
  reject(text, expected);
}

}  // namespace

std::uint64_t parse_whole_number(std::string_view text, std::uint64_t lowest,
                                 std::uint64_t highest) {
  std::uint64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || number < lowest || number > highest) {
    reject(text, fmt::format("a whole number from {} to {}", lowest, highest));
  }
  return number;
}

std::size_t parse_memory(std::string_view text) {
  const auto [number, unit] = parse_quantity(text);
  double bytes = unit.empty() || unit == "b" ? number : NAN;
  double scale = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    scale *= 1024;
    if (unit == prefix || unit == prefix + "b" || unit == prefix + "ib") bytes = number * scale;
  }
  // A bare "512" is far more likely to mean megabytes than bytes.
  if (bytes >= 0x1p16 && bytes < 0x1p60) return static_cast<std::size_t>(bytes);
  reject(text, "a size of at least 64K, such as 512M or 4G");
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
  reject(text, "seconds, from 0.001 to 1000000, or a time such as 10m or 2h");
}

std::vector<int> parse_devices(std::string_view text) {
  std::vector<int> devices;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const auto device =
        static_cast<int>(parse_whole_number(text.substr(start, end - start), 0, kHighestDevice));
    if (std::ranges::count(devices, device) > 0) reject(text, "each device once");
    devices.push_back(device);
    start = end + 1;
  }
  return devices;
}

jobs::Shard parse_shard(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) reject(text, "a share such as 3/16");
  const std::uint64_t count = parse_whole_number(text.substr(slash + 1), 1, kMostShards);
  const std::uint64_t number = parse_whole_number(text.substr(0, slash), 1, count);
  return {static_cast<std::uint32_t>(number - 1), static_cast<std::uint32_t>(count)};
}

}  // namespace gridmate::cli
