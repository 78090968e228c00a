#pragma once

// A game as programs export it: a tag a line, then moves with their numbers, comments, NAGs and
// variations, and a result that ends its line.
//
// The odder limits below keep out every line at which the tolerant reader would start another game.

#include "core/plain/annotation.hpp"
#include "core/plain/cells.hpp"
#include "core/plain/fen.hpp"
#include "core/rules/game_notes.hpp"
#include "core/text/names.hpp"

namespace gridmate::plain {

struct PlainGame {
  const char* first = nullptr;  ///< its first tag, or else its first move
  Position start;
  Statement statement;
  std::uint32_t plies = 0;
};

/// Within this reach, the tolerant reader sees a comment close, whatever its lines look like.
inline constexpr std::ptrdiff_t kLongestComment = 8 << 10;

/// Whether a game is likely to start with the line at `offset`: a tag, after a line that is none.
/// A guess will do, since what does not scan as exactly one game is declined.
GM_INLINE bool may_open_game(const char* text, std::uint32_t offset) {
  if (text[offset] != '[' || !is_letter(text[offset + 1])) return false;
  return offset < 3 || text[offset - (text[offset - 2] == '\r' ? 3 : 2)] != ']';
}

/// `Sink` hears what has no place in a PlainGame:
///
///   bool tag(name, value)          the value is as written. False declines the game
///   void move(ply, token, place)
///   Annotation* annotation(ply)    where the comments on that move go, or null
template <class Target, class Sink>
class GameScanner {
 public:
  GM_INLINE GameScanner(std::string_view text, bool chess960, Sink& sink)
      : at_(text.data()), end_(end_of(text)), chess960_(chess960), sink_(sink) {}

  /// Reads the game that the text starts with, and the blank lines after it. Returns their end, or
  /// null if it declines.
  GM_INLINE const char* scan(PlainGame& game) {
    return scan_tags(game) ? scan_moves(game) : nullptr;
  }

  /// The two halves of scan(), which likewise return their ends.
  GM_INLINE const char* scan_tags(PlainGame& game) {
    if (*at_ == '[') game.first = at_;
    return tags(game, {}, {}) ? at_ : nullptr;
  }

  GM_INLINE const char* scan_moves(PlainGame& game) {
    const bool has_result = movetext(game, [] { return false; }) == Halt::kResult;
    return has_result && game.first ? blank_lines() : nullptr;
  }

  /// Says whether the text, which is the moves of a table's row, is one game. It needs no result,
  /// and the other cells stand for the tags that it lacks.
  GM_INLINE bool scan_row(CellRow row, PlainGame& game) {
    return scan_tags(row, game) && ends_row(movetext(game, [] { return false; }));
  }

  /// The first half of scan_row().
  GM_INLINE const char* scan_tags(CellRow row, PlainGame& game) {
    game.statement.termination = trim(row[kTerminationCell]);
    const std::string_view stated = row[kResultCell];
    const char* at = stated.data();
    if (!stated.empty() && !(result(at, game.statement.tag_result) && at == end_of(stated))) {
      return nullptr;
    }
    return at_ != end_ && tags(game, trim(row[kFenCell]), trim(row[kVariantCell])) ? at_ : nullptr;
  }

  /// The second half of either, in pieces that can be read side by side. It says whether a move of
  /// the main line, its number or the result starts just at `stop`, or else the game ends just with
  /// the text. So if all pieces pass, one walk through them would. In a piece after the first,
  /// `game.plies` must start at 1.
  GM_INLINE bool scan_piece(PlainGame& game, const char* stop, bool is_row) {
    const Halt halt = movetext(game, [&] { return at_ >= stop; });
    if (stop != end_) return halt == Halt::kStop && at_ == stop && depth_ == 0;
    return is_row ? ends_row(halt) : halt == Halt::kResult && blank_lines() == end_;
  }

 private:
  /// Why movetext() has come to a halt.
  enum class Halt : std::uint8_t { kResult, kStop, kOther };

  template <char... Wanted>
  GM_INLINE static const char* find(const char* at, const char* limit) {
    return Target::template find<Wanted...>(at, limit);
  }

  GM_INLINE bool tags(PlainGame& game, std::string_view fen, std::string_view variant) {
    int events = 0;
    int fens = 0;
    while (*at_ == '[') {
      std::string_view name;
      std::string_view value;
      if (!tag(name, value) || !sink_.tag(name, value)) return false;
      const auto is = [name](std::string_view known) { return equal_ignoring_case(name, known); };
      events += is("event"sv);
      if (is("fen"sv)) fen = trim(value), ++fens;
      if (is("variant"sv)) variant = trim(value);
      if (is("termination"sv)) game.statement.termination = trim(value);
      if (is("result"sv)) {
        const char* at = value.data();
        if (!result(at, game.statement.tag_result) || *at != '"') return false;
      }
    }
    return events <= 1 && fens <= 1 && start(variant_named(variant), fen, game.start);
  }

  /// `[Name "value"]` and the end of its line, which is not the last.
  GM_INLINE bool tag(std::string_view& name, std::string_view& value) {
    const char* const space = find<kBlank, '"', ']'>(at_ + 1, end_);
    if (!is_letter(at_[1]) || !stands_at(space, " \""sv)) return false;
    const char* const quote = find<'"', '\n'>(space + 2, end_);
    name = text_between(at_ + 1, space);
    value = text_between(space + 2, quote);
    at_ = quote;
    if (quote[-1] == '\\' || !skip(at_, "\"]"sv)) return false;
    skip(at_, '\r');
    return skip(at_, '\n') && at_ != end_;
  }

  GM_INLINE bool start(Variant variant, std::string_view fen, Position& position) const {
    if (variant == Variant::kUnsupported) return false;
    const bool chess960 = chess960_ || variant == Variant::kChess960;
    PlainPosition found{start_position(chess960)};
    if (!fen.empty() && !scan_position<Target>(fen, chess960, found)) return false;
    position = found.position;
    return true;
  }

  template <class Stops>
  GM_INLINE Halt movetext(PlainGame& game, Stops stops) {
    while (remarks(game)) {
      if (stops()) return Halt::kStop;
      if (is_digit(*at_) || *at_ == '*') {
        const char* dot = at_;
        while (is_digit(*dot)) ++dot;
        if (*dot != '.') {
          const bool ends = depth_ == 0 && result(at_, game.statement.movetext_result);
          return ends ? Halt::kResult : Halt::kOther;
        }
        if (!move_number(dot, game.plies)) break;
      }
      MoveToken token;
      const char* const end = target_.move(at_, token);
      if (!end || game.plies == kMaxPlies) break;
      if (!game.first) game.first = at_;
      if (depth_ == 0) sink_.move(game.plies++, token, at_);
      at_ = end;
    }
    return Halt::kOther;
  }

  /// Steps over blanks. Returns the end of the last line among them, or null.
  GM_INLINE const char* blank_lines() {
    const char* line = nullptr;
    for (; at_ != end_ && is_blank(*at_); ++at_) line = *at_ == '\n' ? at_ + 1 : line;
    return line;
  }

  GM_INLINE bool ends_row(Halt halt) {
    if (halt == Halt::kResult) blanks();
    return at_ == end_ && depth_ == 0;
  }

  /// A line that starts with "1. e4" may be the next game, unless it has the first move.
  GM_INLINE bool move_number(const char* dot, std::uint32_t plies) {
    if (*at_ == '0') return false;
    if (plies > 0 && stands_at(at_, "1."sv) && at_[2] != '.' && at_[-1] != '(' &&
        !stands_at(at_ - 2, "( "sv)) {
      return false;
    }
    for (at_ = dot; *at_ == '.';) ++at_;
    return blanks();
  }

  /// Steps to the next word that is a move, a number or a result. Says whether there is one.
  GM_INLINE bool remarks(const PlainGame& game) {
    while (blanks()) {
      const char c = *at_;
      if (c == '{') {
        if (!comment(game.plies)) return false;
      } else if (c > ')' || game.plies == 0) {
        return true;
      } else if (c == '$') {
        std::uint32_t glyph = 0;
        if (!take_digits(++at_, 3, glyph)) return false;
      } else if (c == '(' || (c == ')' && depth_ > 0)) {
        depth_ += *at_++ == '(' ? 1 : -1;
      } else {
        return false;
      }
    }
    return false;
  }

  GM_INLINE bool comment(std::uint32_t plies) {
    const char* const limit = end_ - at_ < kLongestComment ? end_ : at_ + kLongestComment;
    const char* const brace = target_.find_brace(at_ + 1, limit);
    if (brace >= limit || *brace == '{') return false;
    const std::string_view text = text_between(at_ + 1, brace);
    at_ = brace + 1;
    if (plies == 0) return find<'\n'>(text.data(), brace) >= brace;
    Annotation* const annotation = depth_ == 0 ? sink_.annotation(plies - 1) : nullptr;
    return !annotation || scan_annotation<Target>(text, *annotation);
  }

  /// Says whether anything follows them.
  GM_INLINE bool blanks() {
    // Nearly always one space, which cannot be the end: that is a "\n".
    if (*at_ == ' ' && !is_blank(at_[1])) [[likely]] {
      ++at_;
      return true;
    }
    while (is_blank(*at_)) {
      if (++at_ == end_) return false;
    }
    return true;
  }

  GM_INLINE static bool result(const char*& at, std::optional<Result>& found) {
    const auto is = [&](Result result) {
      if (!skip(at, name_of(result))) return false;
      found = std::optional(result);
      return true;
    };
    return is(Result::kWhiteWins) || is(Result::kBlackWins) || is(Result::kDraw) ||
           is(Result::kUndecided);
  }

  Target target_;
  const char* at_;
  const char* end_;
  bool chess960_;
  Sink& sink_;
  int depth_ = 0;  ///< of variations
};

}  // namespace gridmate::plain
