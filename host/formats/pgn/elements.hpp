#pragma once

// The small pieces of PGN. Each `take` function removes one from the front of a text, if it is
// there.

#include <optional>
#include <string>
#include <string_view>

#include "host/formats/records/records.hpp"
#include "host/formats/simd.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {

struct Tag {
  std::string_view name;
  std::string_view value;  ///< as written: see unescape()
  bool repaired = false;   ///< a quote or the closing bracket is missing
};

/// `[Name "value"]`, also with bare quotes or a last backslash in the value. It ends with its line.
std::optional<Tag> take_tag(std::string_view& text);

/// A quick take_tag() for `[Name "value"]` with no other "]". It reads ahead as find_in_line()
/// does.
inline const char* parse_plain_tag(const char* text, Tag& tag) {
  const auto name = load<Bytes>(text + 1);
  const unsigned ends = top_bits((name <= ' ') | (name == '"') | (name == ']'));
  const char* space = text + 1 + std::countr_zero(ends | 1U << 15);
  if (!is_letter(text[1]) || space[0] != ' ' || space[1] != '"') return nullptr;
  const char* bracket = find_in_line<']'>(space + 2);
  if (*bracket != ']' || bracket == space + 2 || bracket[-1] != '"' || bracket[-2] == '\\') {
    return nullptr;
  }
  tag = {{text + 1, space}, {space + 2, bracket - 1}};
  return bracket + 1;
}

std::string unescape(std::string_view tag_value);

/// "1-0", "0-1", "1/2-1/2" or "*", in their common spellings.
std::optional<Result> take_result(std::string_view& text);

/// What says nothing about the main line: "$14", "!?", "+-", "e.p.", and their printed forms.
bool take_decoration(std::string_view& text);

/// From "(" to its ")". Says whether that was found; if not, it takes all.
bool take_variation(std::string_view& text);

/// Reads `[%clk 0:03:00]` and `[%eval -0.25]` or `[%eval #3]` from a comment.
void read_annotation(std::string_view comment, Annotation& annotation);

}  // namespace gridmate::formats
