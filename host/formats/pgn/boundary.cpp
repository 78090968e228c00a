#include "host/formats/pgn/pgn.hpp"

#include <algorithm>
#include <cstring>

#include "host/formats/records/lines.hpp"
#include "host/formats/records/record_format.hpp"

namespace gridmate::formats {
namespace {

/// How much of a line's start tells whether it opens a game.
constexpr std::size_t kGlance = 64;

/// The last line of `before` that is neither empty nor a remark.
std::string_view last_content(std::string_view before) {
  for (before = trim(before); !before.empty();) {
    const auto* line_end = static_cast<const char*>(memrchr(before.data(), '\n', before.size()));
    const std::size_t start = line_end ? line_end + 1 - before.data() : 0;
    const std::string_view line = content_of(before.substr(start));
    if (!line.empty() && line[0] != '%' && line[0] != ';' && line[0] != '#') return line;
    before = trim(before.substr(0, start));
  }
  return {};
}

/// Also the last line of a tag that is wrapped.
bool is_tag_line(std::string_view line) {
  if (line.ends_with(']')) {
    const std::string_view rest = trim(line.substr(0, line.find_last_not_of(']') + 1));
    if (rest.empty() || rest.ends_with('"')) return true;
  }
  // A line that goes on from its tags to the moves counts by its end.
  return line.size() > 1 && line[0] == '[' && is_letter(line[1]) && !line.ends_with('*') &&
         !line.ends_with("1-0") && !line.ends_with("0-1") && !line.ends_with("1/2");
}

/// The last line of `before` without the comments and NAGs at its end. Empty if there is none, or
/// it is not clear.
std::string_view last_before_remarks(std::string_view before) {
  for (;;) {
    const std::string_view line = last_content(before);
    if (line.empty() || is_tag_line(line)) return line;
    before = {before.data(), line.data() + line.size()};
    std::size_t remark = std::string_view::npos;
    if (line.ends_with('}')) {
      remark = before.find_last_of("{}", before.size() - 2);
      if (remark == std::string_view::npos || before[remark] != '{') return {};
    } else if (line.find(';') != std::string_view::npos) {
      remark = before.rfind(';');
    } else {
      remark = before.find_last_not_of("0123456789");
      if (remark == std::string_view::npos || before[remark] != '$') return line;
    }
    before = before.substr(0, remark);
  }
}

/// Whether a parenthesis closes that has not opened: then the text starts within a variation.
bool starts_within_variation(std::string_view text) {
  if (text.find(')') == std::string_view::npos) return false;
  int depth = 0;
  bool in_comment = false;
  for (const char c : text) {
    in_comment = c == '{' || (in_comment && c != '}');
    if (!in_comment) depth += (c == '(') - (c == ')');
    if (depth < 0) return true;
  }
  return false;
}

/// Whether a brace closes before one opens: then the text starts within a sound comment.
bool starts_within_comment(std::string_view text) {
  const std::size_t closed = text.find('}');
  return closed != std::string_view::npos &&
         text.substr(0, closed).find('{') == std::string_view::npos;
}

bool may_end_a_game(char c) {
  return is_letter(c) || is_digit(c) || std::string_view("*+#!?\xbd").find(c) != std::string::npos;
}

/// Whether the game that `before` ends within has surely had White's first move. One that starts
/// from a FEN may not have: the parser decides that.
bool is_past_first_move(std::string_view before) {
  for (std::string_view rest = before;;) {
    const std::string_view line = last_content(rest);
    if (line.empty()) break;
    rest = text_between(before.data(), line.data());
    const bool tag = is_tag_line(line) || starts_with_tag(line);
    if (!tag && !starts_with_first_move(line)) continue;
    const std::string_view onwards = before.substr(rest.size());
    if (!starts_within_comment(onwards) && (tag || !starts_within_variation(onwards))) return !tag;
  }
  // The game is longer than the sight, or has only begun.
  const std::string_view line = last_before_remarks(before);
  return before.size() == kLookBehind && !line.empty() &&
         (may_end_a_game(line.back()) || line.back() == ')');
}

std::string_view up_to_a_tag(std::string_view text) {
  std::size_t bracket = text.find('[');
  while (bracket != kNowhere && !starts_with_tag(text.substr(bracket, kGlance)))
    bracket = text.find('[', bracket + 1);
  return text.substr(0, bracket);
}

bool is_boundary(std::string_view text, std::size_t start) {
  const std::size_t behind = std::min(start, kLookBehind);
  const std::string_view before = text.substr(start - behind, behind);
  const std::string_view after = text.substr(start, kLookAhead);
  std::string_view glance = after.substr(0, kGlance);
  const std::string_view line = content_of(take_line(glance));
  const bool tag = starts_with_tag(line);
  if (!tag && !starts_with_first_move(line)) return false;

  const std::string_view previous = last_content(before);
  if (previous.empty() || is_tag_line(previous) || starts_within_comment(after)) return false;
  const std::string_view gap(previous.data() + previous.size(), after.data());
  if (tag) return std::ranges::count(gap, '\n') > 1 || !is_tag_line(last_before_remarks(before));
  // A tag is a boundary whatever parentheses follow, so a chunk may end there: look no further.
  return is_past_first_move(before) && !starts_within_variation(up_to_a_tag(after));
}

}  // namespace

bool starts_with_tag(std::string_view text) {
  if (!consume(text, "[")) return false;
  text = trim(text);
  if (text.empty() || !is_letter(text[0])) return false;
  while (!text.empty() && !is_blank(text[0]) && text[0] != '"' && text[0] != ']') {
    text.remove_prefix(1);
  }
  text = trim(text);
  return text.starts_with('"') || consume_curly_quote(text);
}

bool starts_with_first_move(std::string_view text) {
  if (!consume(text, "1.")) return false;
  const auto next = std::ranges::find_if_not(text, is_blank);
  return next != text.end() &&
         (is_letter(*next) ||
          std::string_view(next, text.end()).starts_with("\xe2\x99"));  // a figurine
}

std::size_t next_game_boundary(std::string_view text, std::size_t from, std::uint32_t& lines) {
  for (;;) {
    const std::size_t end = text.find('\n', from);
    if (end == std::string_view::npos) return text.size();
    ++lines;
    from = end + 1;
    if (from == text.size()) return from;
    // Most lines follow a tag, or are empty.
    const std::size_t length = end - (end > 0 && text[end - 1] == '\r');
    const bool after_tag = length >= 2 && text[length - 2] == '"' && text[length - 1] == ']';
    if (!after_tag && text[from] != '\n' && is_boundary(text, from)) return from;
  }
}

}  // namespace gridmate::formats
