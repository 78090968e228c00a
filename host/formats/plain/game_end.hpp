#pragma once

// Finds the end of a game without reading its moves. It looks only at the bytes outside comments at
// which a game could end or another begin, and declines unless the first such is a plain result.

#include <bit>
#include <cstdint>
#include <string_view>

#include "core/text/ascii.hpp"

namespace gridmate::formats {

/// A bit for each of 64 bytes.
struct ByteMarks {
  std::uint64_t opening;  ///< of a comment
  std::uint64_t closing;
  std::uint64_t line_ends;
  std::uint64_t signs;  ///< one of -*/:[;% or no ASCII
};

/// `sign` is within a result. Gives the line where the next tags start, the end, or else null.
inline const char* end_after_result(const char* sign, const char* end) {
  const char* at = *sign == '*' ? sign : sign - 1;
  if (!is_blank(at[-1]) ||
      !(skip(at, "1-0") || skip(at, "0-1") || skip(at, "1/2-1/2") || skip(at, '*')))
    return nullptr;
  while (at < end && is_blank(*at)) ++at;
  return at == end || (at < end && *at == '[' && at[-1] == '\n' && is_letter(at[1])) ? at : nullptr;
}

/// Whether a line starts with a move, or a number that is not 1.
inline bool goes_on_with_moves(const char* line) {
  return line[0] == '1' ? is_digit(line[1]) : is_letter(line[0]) || is_digit(line[0]);
}

/// `text` starts after a game's tags. `Target` has mark(at).
template <class Target>
const char* find_game_end(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
  std::uint64_t in_comment = 0;  // all bits or none
  for (const char* block = text.data(); end_of(text) - block >= 64; block += 64) {
    const ByteMarks marks = Target::mark(block);
    std::uint64_t inside = marks.opening | marks.closing;
    for (int shift = 1; shift < 64; shift *= 2) inside ^= inside << shift;
    inside ^= in_comment;
    in_comment = 0 - (inside >> 63);
    const std::uint64_t misplaced =
        (marks.opening & ~inside) | ((marks.closing | marks.line_ends) & inside);
    for (std::uint64_t stops = (marks.signs & ~inside) | marks.line_ends | misplaced; stops != 0;
         stops &= stops - 1) {
      const char* const at = block + std::countr_zero(stops);
      if (at + 1 >= end_of(text) || (misplaced & stops & -stops) != 0) return nullptr;
      if (*at == '\n' && !goes_on_with_moves(at + 1)) return nullptr;
      if (*at != '\n' && !(*at == '-' && at[-1] == 'O')) return end_after_result(at, end_of(text));
    }
  }
  return nullptr;
}

}  // namespace gridmate::formats
