#include "host/formats/pgn/elements.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "host/formats/notation/moves.hpp"
#include "host/formats/records/lines.hpp"

namespace gridmate::formats {
namespace {

std::size_t skip_spaces(std::string_view text, std::size_t at) {
  while (at < text.size() && (text[at] == ' ' || text[at] == '\t')) ++at;
  return at;
}

/// A tag that is wrapped over several lines ends within this many bytes.
constexpr std::size_t kLongestWrappedTag = 1024;

/// Also over line ends, if `wanted` comes after them.
std::size_t skip_blanks_to(std::string_view text, std::size_t at, bool (*wanted)(char)) {
  at = skip_spaces(text, at);
  const std::string_view rest = text.substr(at, kLongestWrappedTag);
  const auto next = std::ranges::find_if_not(rest, is_blank);
  return next != rest.end() && wanted(*next) ? at + (next - rest.begin()) : at;
}

/// Where the "]" is that closes a tag after the quote at `at`.
std::size_t bracket_after(std::string_view text, std::size_t at) {
  const std::size_t next = skip_blanks_to(text, at + 1, [](char c) { return c == ']'; });
  return next < text.size() && text[next] == ']' ? next : kNowhere;
}

/// Takes the value that `text` starts within, and the end of its tag.
void take_quoted_value(std::string_view& text, Tag& tag) {
  std::size_t quote = kNowhere;
  std::size_t bracket = kNowhere;
  const auto may_end_at = [&](std::size_t place) {
    const std::size_t closing = text[place] == '"' ? bracket_after(text, place) : kNowhere;
    if (closing == kNowhere) return false;
    quote = place;
    bracket = closing;
    return true;
  };
  bool escaped = false;
  std::size_t at = 0;
  for (; at < text.size() && text[at] != '\n'; ++at) {
    if (may_end_at(at) && !escaped) break;  // an escaped quote ends it only if no other does
    escaped = text[at] == '\\' && !escaped;
  }
  if (quote == kNowhere && text.substr(0, at).find('"') == kNowhere) {
    const std::size_t next = text.substr(0, at + kLongestWrappedTag).find_first_of("\"[", at);
    if (next != kNowhere) may_end_at(next);
  }
  if (quote != kNowhere) {
    tag.value = text.substr(0, quote);
    text.remove_prefix(bracket + 1);
    return;
  }
  tag.repaired = true;
  tag.value = trim(take_line(text));
  if (tag.value.ends_with(']') || tag.value.ends_with('"')) tag.value.remove_suffix(1);
  tag.value = without_last_curly_quote(tag.value);
}

/// The same after a curly quote. The value ends at the first quote of any kind before a "]".
void take_curly_value(std::string_view& text, Tag& tag) {
  for (std::size_t at = 0; (at = text.find_first_of("]\n", at)) != kNowhere && text[at] == ']';
       ++at) {
    std::string_view quoted = text.substr(0, at);
    while (quoted.ends_with(' ')) quoted.remove_suffix(1);
    tag.value = quoted.ends_with('"') ? quoted.substr(0, quoted.size() - 1)
                                      : without_last_curly_quote(quoted);
    if (tag.value.size() < quoted.size()) return text.remove_prefix(at + 1);
  }
  take_quoted_value(text, tag);
}

bool take_half(std::string_view& text) {
  return consume(text, "1/2") || consume(text, "\xc2\xbd") || consume(text, "\xbd") ||
         consume(text, "0.5");
}

bool take_score_separator(std::string_view& text) {
  return consume_dash(text) || consume(text, ":") || consume(text, "\x96");
}

bool take_score(std::string_view& text, std::string_view white, std::string_view black) {
  std::string_view rest = text;
  if (!consume(rest, white) || !take_score_separator(rest) || !consume(rest, black)) return false;
  if (!rest.empty() && is_digit(rest[0])) return false;
  text = rest;
  return true;
}

/// The text after `command` in a comment, up to its bracket.
std::optional<std::string_view> operand_of(std::string_view comment, std::string_view command) {
  for (std::size_t at = 0; (at = comment.find(command)) != kNowhere;) {
    comment.remove_prefix(at + command.size());
    if (!comment.empty() && is_blank(comment[0])) return trim(comment.substr(0, comment.find(']')));
  }
  return std::nullopt;
}

/// A plain decimal of a size that a clock or an evaluation can have.
std::optional<double> take_number(std::string_view& text) {
  consume(text, "+");
  double number = 0;
  const auto [end, failure] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (failure != std::errc{} || !std::isfinite(number) || std::abs(number) > 1e7) return {};
  text.remove_prefix(end - text.data());
  return number;
}

std::int64_t milliseconds_of(std::string_view written) {
  std::string with_point(written);
  std::ranges::replace(with_point, ',', '.');
  std::string_view clock = with_point;
  double seconds = 0;
  for (int part = 0; part < 3; ++part) {
    const auto number = take_number(clock);
    if (!number || std::signbit(*number)) break;
    seconds = 60 * seconds + *number;
    if (clock.empty()) return std::llround(seconds * 1000);
    if (!consume(clock, ":")) break;
  }
  return Annotation::kNone;
}

}  // namespace

std::optional<Tag> take_tag(std::string_view& text) {
  const std::size_t start = skip_blanks_to(text, 1, is_letter);
  if (start == text.size() || !is_letter(text[start])) return std::nullopt;
  std::size_t end = start;
  while (end < text.size() && !is_blank(text[end]) && text[end] != '"' && text[end] != ']') ++end;
  const std::size_t value = skip_blanks_to(text, end, [](char c) { return c == '"'; });
  const bool quoted = value < text.size() && text[value] == '"';
  if (!quoted && value == end) return std::nullopt;

  Tag tag{text.substr(start, end - start)};
  text.remove_prefix(value + quoted);
  if (quoted) {
    take_quoted_value(text, tag);
  } else if (consume_curly_quote(text)) {
    take_curly_value(text, tag);
  } else {
    tag.repaired = true;
    tag.value = text.substr(0, text.find_first_of("]\n"));
    text.remove_prefix(tag.value.size());
    consume(text, "]");
  }
  return tag;
}

void append_game_tags(RecordBatch& batch, std::span<const std::optional<std::string_view>> own,
                      const std::optional<plain::CellRow>& row) {
  for (std::size_t i = 0; i < own.size(); ++i) {
    if (own[i] || !row) {
      append_escaped_tag(batch.tags[i], own[i]);
    } else {
      append_tag(batch.tags[i], value_of((*row)[plain::kRoles + i]));
    }
  }
}

std::optional<Result> take_result(std::string_view& text) {
  if (consume(text, "*")) return Result::kUndecided;
  if (take_score(text, "1", "0")) return Result::kWhiteWins;
  std::string_view rest = text;
  if (consume(rest, "0") && take_score_separator(rest) && take_half(rest)) {
    text = rest;
    return Result::kHalfToBlack;
  }
  if (take_score(text, "0", "1")) return Result::kBlackWins;
  if (!take_half(text)) return std::nullopt;
  rest = text;
  take_score_separator(rest);
  if (take_half(rest)) text = rest;
  return take_score(text, "", "0") ? Result::kHalfToWhite : Result::kDraw;
}

bool is_prose(std::string_view line) {
  if (line.starts_with('[')) return false;
  if (line.find('{') != kNowhere || line.find("\"]") != kNowhere) return false;
  if (line.starts_with("1.")) return false;
  while (!(line = trim(line)).empty()) {
    std::string_view word(line.begin(), std::ranges::find_if(line, is_blank));
    line.remove_prefix(word.size());
    if (starts_with_move(word) && !word.starts_with("--")) return false;
    if (take_result(word) && word.empty()) return false;
  }
  return true;
}

bool take_decoration(std::string_view& text) {
  // Only what is known: an unknown symbol may be a piece, and skipping it would leave a pawn move.
  static constexpr std::array<std::string_view, 30> kSigns = {
      "e.p.", "(=)", kUtf8Mark, kNoBreakSpace, "\xa0", "\u200b", "…", "\x85", "±", "\xb1",
      "∓",    "⩲",   "⩱",       "∞",           "□",    "‼",      "⁇", "⁉",    "⁈", "†",
      "‡",    "→",   "↑",       "⇆",           "⨀",    "⌓",      "∆", "–",    "−", "ep "};
  std::size_t length = 0;
  if (text[0] == '$') {
    length = text.find_first_not_of("0123456789", 1);
  } else {
    length = text.find_first_not_of("+-=/!?#.,~");
  }
  text.remove_prefix(std::min(length, text.size()));
  return length > 0 ||
         std::ranges::any_of(kSigns, [&](std::string_view sign) { return consume(text, sign); });
}

bool take_variation(std::string_view& text) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '{' || c == ';' || (c == '%' && text[at - 1] == '\n')) {
      at = text.find(c == '{' ? '}' : '\n', at);
      if (at == kNowhere) break;
    }
    depth += c == '(';
    if (c == ')' && --depth == 0) {
      text.remove_prefix(at + 1);
      return true;
    }
  }
  text.remove_prefix(text.size());
  return false;
}

bool read_annotation(std::string_view comment, Annotation& annotation) {
  const auto clock = operand_of(comment, "[%clk");
  if (clock) annotation.clock = milliseconds_of(*clock);
  if (const auto time = operand_of(comment, "[%emt")) annotation.elapsed = milliseconds_of(*time);
  if (auto evaluation = operand_of(comment, "[%eval")) {
    const bool mate = consume(*evaluation, "#");
    // With a depth after it, a whole number counts centipawns.
    const std::size_t mark = evaluation->find_first_of(".,");
    const int unit = mark != kNowhere && (*evaluation)[mark] == ',' ? 1 : 100;
    auto number = take_number(*evaluation);
    if (!evaluation->empty() && is_letter(evaluation->front())) number.reset();
    if (number && mate) annotation.mate = static_cast<int>(*number);
    if (number && !mate) annotation.centipawns = static_cast<int>(std::lround(*number * unit));
  }
  return clock && annotation.clock != Annotation::kNone && std::ranges::count(*clock, ':') == 1 &&
         clock->find_first_of(".,") == kNowhere;
}

}  // namespace gridmate::formats
