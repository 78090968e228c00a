#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include "host/formats/text.hpp"

namespace gridmate::formats {

inline std::size_t count_lines(std::string_view text) {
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

/// Removes the first line from `text`, and returns it without its "\n".
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// A line without the blanks around it, and without the byte order mark of a file that began there.
inline std::string_view content_of(std::string_view line) {
  consume(line, kUtf8Mark);
  return trim(line);
}

/// Whether the content of a line of positions is no record: nothing, or a comment.
inline bool is_remark(std::string_view content) {
  return content.empty() || content[0] == '#' || content[0] == ';' || content[0] == '%' ||
         content.starts_with("//");
}

}  // namespace gridmate::formats
