#include "host/cli/messages.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>

#include "host/formats/status_line.hpp"
#include "host/formats/unicode.hpp"

namespace gridmate::cli {

void print_line(std::string_view line) {
  const auto no_status_line = formats::hide_status_line();
  std::cerr << formats::printable(line) + '\n';
}

void print_warning(std::string_view message) {
  print_line("gridmate: warning: " + std::string(message));
}

void print_error(std::string_view message) { print_line("gridmate: " + std::string(message)); }

std::string with_commas(std::string digits) {
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(std::to_string(count)), noun, count == 1 ? "" : "s");
}

std::string duration_text(double seconds) {
  if (seconds < 0.9995) return fmt::format("{:.0f} ms", 1000 * seconds);
  if (seconds < 59.95) return fmt::format("{:.1f} s", seconds);
  if (seconds >= 100 * 3600) return abbreviated(seconds / (24 * 3600)) + " days";
  const auto whole = std::lround(seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string bar(double share, int width) {
  constexpr std::array<std::string_view, 9> kEighths{" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
  const auto eighths = static_cast<int>(std::ceil(std::clamp(share, 0.0, 1.0) * width * 8));
  std::string text;
  for (int cell = 0; cell < width; ++cell) text += kEighths[std::clamp(eighths - 8 * cell, 0, 8)];
  return text;
}

std::string declined_text(std::uint64_t count, std::string_view noun) {
  return counted(count, noun) + " declined by the GPU's scanner" +
         (count > 0 ? ", and read by the host" : "");
}

}  // namespace gridmate::cli
