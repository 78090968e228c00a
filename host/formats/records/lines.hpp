#pragma once

#include <cstddef>
#include <string_view>

#include "core/text/lines.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {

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
