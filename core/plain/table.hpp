#pragma once

#include "core/plain/bytewise.hpp"

namespace gridmate::plain {

/// Calls `visit(column, text)` for each cell of a row of CSV or the like, while that says true. A
/// cell may be quoted, if it has no quote within and does not span lines. `line` has its "\n".
template <class Target, class Visit>
GM_INLINE bool scan_row(std::string_view line, char delimiter, Visit visit) {
  const char* const end = end_of(line) - 1;
  const char* at = line.data();
  for (std::uint32_t column = 0;; ++column, ++at) {
    const char* const start = at;
    std::string_view cell;
    if (*start == '"') {
      at = Target::template find<'"'>(start + 1, end);
      if (at >= end) return false;
      cell = text_between(start + 1, at++);
      skip(at, '\r');
      if (at != end && *at != delimiter) return false;
    } else {
      while (at != end && *at != delimiter) ++at;
      cell = trim(text_between(start, at));
      if (!cell.empty() && cell[0] == '"') return false;
    }
    // A comment, or a byte order mark.
    if (column == 0 && !cell.empty() && (cell[0] == '#' || cell[0] == '\xef')) return false;
    if (!visit(column, cell)) return false;
    if (at == end) return true;
  }
}

}  // namespace gridmate::plain
