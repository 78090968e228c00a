#include "host/formats/pgn/movetext.hpp"

#include <array>
#include <iomanip>
#include <sstream>

#include "core/text/names.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/formats/records/lines.hpp"

namespace gridmate::formats {
namespace {

constexpr std::size_t kLongestLine = 79;

/// In the order of their NAGs, from $1.
constexpr std::array<std::string_view, 6> kMoveMarks = {"!", "?", "!!", "??", "!?", "?!"};

std::string_view without_any(std::string_view text, std::string_view signs) {
  return text.substr(0, text.find_last_not_of(signs) + 1);
}

}  // namespace

void MovetextWriter::add_remarks(std::string_view text) {
  while (!text.empty()) {
    const char c = text[0];
    if (is_blank(c)) {
      text.remove_prefix(1);
    } else if (c == '{' || c == ';') {
      const std::size_t end = std::min(text.find(c == '{' ? '}' : '\n'), text.size());
      const std::string_view words = text.substr(1, end - 1);
      has_open_comment_ = c == '{' && end == text.size();
      was_valid_ &= c == ';' || words.find('{') == kNowhere;
      add_comment(words);
      text.remove_prefix(std::min(end + 1, text.size()));
    } else if (c == '(' || (c == ')' && depth_ > 0)) {
      depth_ = c == '(' ? depth_ + 1 : depth_ - 1;
      needs_number_ = true;
      put(text.substr(0, 1));
      text.remove_prefix(1);
    } else if (c == '%' || text.starts_with("//") || text.starts_with("# ")) {
      was_valid_ &= c == '%';
      add_comment(take_line(text));
    } else if (c != '[' || !take_a_tag(text)) {
      take_word(text);
    }
  }
}

bool MovetextWriter::take_a_tag(std::string_view& text) {
  const char* const start = text.data();
  const std::optional<Tag> tag = take_tag(text);
  if (!tag) return false;
  std::ostringstream proper;
  proper << '[' << tag->name << ' ' << std::quoted(unescaped(tag->value)) << ']';
  was_valid_ &= text_between(start, text.data()) == proper.str() && text_.empty();
  tags_.push_back(*tag);
  return true;
}

void MovetextWriter::take_word(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n{}();$[", 1));
  text.remove_prefix(word.size());
  const std::string_view bare = without_any(word, "!?");
  std::string_view rest = word;
  if (word[0] == '$' && parse_count(word.substr(1))) return put(word);
  if (depth_ > 0) {
    if (!bare.empty()) put(bare);
    add_glyph(word.substr(bare.size()));
  } else if (const std::optional<Result> result = take_result(rest); result && rest.empty()) {
    was_valid_ &= word == name_of(*result);
  } else if (word.find_first_not_of("0123456789.") != kNowhere) {
    was_valid_ = false;
    const bool says_nothing = word.find_first_not_of("0123456789.,+#[])}") == kNowhere ||
                              word == "e.p." || word == kUtf8Mark || is_among(word, "pgn ");
    if (!add_glyph(word) && !says_nothing) add_comment(word);
  }
}

void MovetextWriter::add_move(const Position& position, Move move, std::string_view written) {
  const bool is_white = position.turn == Color::kWhite;
  if (std::exchange(needs_number_, false) || is_white)
    put(std::to_string(position.fullmove_number) + (is_white ? "." : "..."));
  const std::string san = to_san(position, move);
  const std::string_view bare = without_any(written, "!?");
  was_valid_ &= without_any(bare, "+#") == without_any(san, "+#");
  put(san);
  add_glyph(written.substr(bare.size()));
}

void MovetextWriter::add_comment(std::string_view words) {
  std::string text(words);
  std::ranges::replace(text, '{', '(');
  std::ranges::replace(text, '}', ')');
  std::istringstream stream(text);
  std::string word = "{";
  for (std::string next; stream >> next;) {
    // A line that starts with "%" is skipped, and a command is best kept whole.
    if (next[0] == '%' || (word.starts_with("[%") && !word.ends_with(']'))) {
      word += " " + next;
    } else {
      put(std::exchange(word, next));
    }
  }
  put(word);
  put("}");
  needs_number_ = true;
}

bool MovetextWriter::add_glyph(std::string_view marks) {
  const auto* const found = std::ranges::find(kMoveMarks, marks);
  if (found != kMoveMarks.end()) put("$" + std::to_string(found - kMoveMarks.begin() + 1));
  return found != kMoveMarks.end();
}

void MovetextWriter::put(std::string_view word) {
  if (!text_.empty()) {
    const bool fits = text_.size() - line_start_ + 1 + word.size() <= kLongestLine;
    text_ += fits ? ' ' : '\n';
    if (!fits) line_start_ = text_.size();
  }
  text_ += word;
}

std::string MovetextWriter::finish(std::string_view result) {
  put(result);
  return text_ + '\n';
}

}  // namespace gridmate::formats
