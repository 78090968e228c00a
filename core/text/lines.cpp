#include "core/text/lines.hpp"

#include <algorithm>
#include <cstdint>

namespace gridmate {

void normalise_line_ends(std::span<char> text) {
  const std::string_view view(text.data(), text.size());
  for (auto at = view.find('\r'); at != std::string_view::npos; at = view.find('\r', at + 1)) {
    if (at + 1 == view.size() || view[at + 1] != '\n') text[at] = '\n';
  }
}

std::size_t count_lines(std::string_view text) {
  // A count that fits a byte lets the compiler use a whole vector of them.
  constexpr std::size_t kBlock = 128;
  std::size_t lines = 0;
  for (; text.size() >= kBlock; text.remove_prefix(kBlock)) {
    std::uint8_t in_block = 0;
    for (std::size_t i = 0; i < kBlock; ++i) in_block += text[i] == '\n';
    lines += in_block;
  }
  return lines + std::ranges::count(text, '\n');
}

}  // namespace gridmate
