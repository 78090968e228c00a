#include "host/formats/abbreviated.hpp"

#include <fmt/core.h>

namespace gridmate::formats {

std::string abbreviated(double number) {
  if (number < 999.5) return fmt::format("{:.0f}", number);
  double scaled = number;
  for (const char prefix : std::string_view("kMGTPE")) {
    scaled /= 1000;
    if (scaled < 999.5) return fmt::format("{:.3g} {}", scaled, prefix);
  }
  return fmt::format("{:.2e}", number);
}

}  // namespace gridmate::formats
