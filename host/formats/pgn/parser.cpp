#include "host/formats/pgn/pgn.hpp"

#include "host/formats/notation/moves.hpp"
#include "host/formats/pgn/elements.hpp"
#include "host/formats/pgn/game_draft.hpp"
#include "host/formats/plain/scanner.hpp"
#include "host/formats/records/lines.hpp"
#include "host/formats/records/record_format.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {
namespace {

/// The word that a text starts with, which is at least one character.
std::string_view word_at(std::string_view text) {
  const auto ends_word = [](char c) {
    return is_blank(c) || c == '{' || c == '(' || c == ')' || c == ';';
  };
  return {text.begin(), std::find_if(text.begin() + 1, text.end(), ends_word)};
}

std::string name_move(std::string_view text, std::size_t plies_before) {
  return excerpt(word_at(text)) + " at ply " + std::to_string(plies_before + 1);
}

/// Turns text into games. Where the plain scanner stops, it reads on to the next boundary, which is
/// nearly always one game away.
class PgnParser {
 public:
  PgnParser(const ReadOptions& options, RecordBatch& batch)
      : options_(options), batch_(batch), all_(batch.text), draft_(options, batch) {}

  void parse(std::string_view part) {
    // In a longer text, a plain game could be part of a stretch that is too long.
    const bool plain_first = batch_.plain_first && all_.size() <= kMaxRecordBytes;
    for (;;) {
      if (plain_first) take_plain_games(part, options_, batch_);
      if (part.empty()) return;
      part.remove_prefix(read_stretch(part));
    }
  }

  /// Adds exactly one record.
  void parse_row(plain::CellRow row, std::uint32_t line) {
    text_ = all_ = row.moves();
    row_line_ = line;
    draft_.start_from(row);
    begin_game();
    for (std::size_t start = 0; start < all_.size(); end_game()) {
      std::uint32_t unused = 0;
      text_ = all_.substr(start, next_game_boundary(all_, start, unused) - start);
      start += text_.size();
      while (!text_.empty()) read_element();
    }
    // A count, or a spreadsheet's "#N/A", has passed for a move number or a remark.
    const std::string_view cell = trim(all_);
    if (!draft_.in_movetext && !cell.empty() && cell.find_first_of("[{") == kNowhere &&
        !cell.ends_with('.'))
      fail({"unknown_move",
            excerpt(cell) + " holds no move; " + OptionName{"moves_column"} + " names the column"});
    finish_game();
  }

 private:
  /// Returns its size.
  std::size_t read_stretch(std::string_view part) {
    const std::size_t start = part.data() - all_.data();
    counted_ = start;
    line_ = batch_.line_count;
    const std::size_t size =
        std::min(next_game_boundary(all_, start, batch_.line_count) - start, part.size());
    text_ = all_.substr(start, size);
    if (size > kMaxRecordBytes) {
      batch_.add_error(too_long_error(), line_here());
    } else {
      while (!text_.empty()) read_element();
      finish_game();
    }
    return size;
  }

  void note_end() { draft_.record.size = offset_here() - draft_.record.offset; }

  void finish_game() {
    after_move_ = false;
    note_end();
    draft_.finish();
  }

  /// A row is one record, whatever else its cell holds.
  void end_game() {
    if (row_line_) {
      row_game_has_ended_ |= draft_.in_movetext;
    } else {
      finish_game();
    }
  }

  bool is_between_games() const { return !draft_.begun || row_game_has_ended_; }

  void read_element() {
    const char c = text_[0];
    if (is_blank(c)) return text_.remove_prefix(1);
    if (is_between_games() && skip_prose()) return;
    if (c == '{') return read_comment();
    if (is_digit(c) && skip_move_number()) return;
    if (c == '[' && read_bracket()) return;
    if (!read_move()) read_rarity();
  }

  /// The game before it gets the warning.
  bool skip_prose() {
    if (text_.data() < not_prose_until_ || is_remark(text_)) return false;
    const bool is_last_byte =
        text_[0] != '*' && trim(text_.substr(1, 8)).empty() && text_.size() <= 8;
    if (!is_last_byte && (text_[0] == '(' || text_[0] == '{')) return false;
    const std::string_view line = text_.substr(0, text_.find('\n'));
    not_prose_until_ = end_of(line);
    if (batch_.records.size() == first_record_ && !row_game_has_ended_) return false;
    std::string_view rest = line;
    while (!rest.empty() && take_decoration(rest)) rest = trim(rest);
    if (rest.empty() || !(is_last_byte || (is_prose(line) && is_prose(rest)))) return false;
    const Diagnostic warning{"text_after_result", "skipped " + excerpt(trim(line))};
    Diagnostics& warnings = (row_line_ ? draft_.record : batch_.records.back()).warnings;
    if (std::ranges::count(warnings, warning.code, &Diagnostic::code) == 0)
      warnings.push_back(warning);
    text_.remove_prefix(line.size());
    return true;
  }

  bool skip_move_number() {
    const char* end = text_.data();
    while (is_digit(*end)) ++end;
    const bool is_zero = text_.starts_with("0.") && !is_digit(text_[2]);
    if (text_[0] == '0' ? !is_zero
                        : *end != '.' && !is_blank(*end) && !is_letter(*end) &&
                              !text_.substr(end - text_.data()).starts_with("…")) {
      return false;
    }
    const bool is_first =
        starts_with_first_move(text_) || (text_.starts_with("1 ") && is_letter(text_[2]));
    if (draft_.plies() > 0 && is_first && (follows_a_paragraph() || !draft_.awaits_first_move()))
      meet_first_move_again();
    draft_.numbers_from_zero = is_zero;
    after_move_ = false;
    while (*end == '.') ++end;
    skip_to(end);
    return true;
  }

  /// Whether an empty line stands between a move and here.
  bool follows_a_paragraph() const {
    const std::string_view before = text_between(all_.data(), text_.data());
    const std::size_t last = before.find_last_not_of(" \t\r\n");
    return after_move_ && before[last] != '}' && count_lines(before.substr(last)) > 1;
  }

  /// At the start of a line it opens the next game, also after comments. Elsewhere it may be a
  /// slip.
  void meet_first_move_again() {
    std::string_view before = all_.substr(0, text_.data() - all_.data());
    before.remove_prefix(before.size() - std::min(before.size(), kLookBehind));
    for (;; before = before.substr(0, before.rfind('{'))) {
      while (before.ends_with(' ') || before.ends_with('\t')) before.remove_suffix(1);
      if (!before.ends_with('}') || before.find('{') == kNowhere) break;
    }
    if (before.ends_with('\n') || before.ends_with(kUtf8Mark)) return end_game();
    if (draft_.plies() > 1)
      draft_.warn({"first_move_again", "move 1 comes again within a line, and the game goes on"});
  }

  bool read_move() {
    MoveToken token;
    const char* end = parse_move(text_.data(), token);
    if (!end) return false;
    enter_movetext();
    after_move_ = true;
    if (draft_.plies() == kMaxPlies) [[unlikely]] {
      fail({"too_many_plies", "more than " + std::to_string(kMaxPlies)});
    } else {
      batch_.games.tokens.push_back(token);
      batch_.move_offsets.push_back(offset_here());
      if (options_.annotations) batch_.annotations.emplace_back();
    }
    skip_to(end);
    return true;
  }

  void read_comment() {
    const std::size_t end = text_.find('}');
    if (end == std::string_view::npos) {
      fail({"unclosed_comment", "a '{' has no '}'"});
      return text_.remove_prefix(text_.size());
    }
    if (draft_.begun && text_.find('{', 1) < end) {
      draft_.warn({"nested_comment", "a comment holds a '{', so a missing '}' may hide moves"});
    }
    if (options_.annotations && draft_.plies() > 0 &&
        read_annotation(text_.substr(0, end), batch_.annotations.back())) {
      draft_.doubt_last_clock();
    }
    skip_to(text_.data() + end + 1);
  }

  bool read_bracket() {
    std::string_view rest = text_;
    if (const auto tag = take_tag(rest)) {
      if (draft_.in_movetext && tag->repaired && !starts_with_tag(text_)) {
        fail_on_word();
      } else {
        keep_tag(*tag);
      }
      text_ = rest;
      return true;
    }
    // Forums wrap games in these.
    for (const std::string_view wrapper : {"[pgn]", "[/pgn]"}) {
      if (!equal_ignoring_case(text_.substr(0, wrapper.size()), wrapper)) continue;
      if (draft_.in_movetext) end_game();
      if (wrapper == "[pgn]") first_record_ = batch_.records.size();  // no prose stands within
      text_.remove_prefix(wrapper.size());
      return true;
    }
    if (text_.starts_with("[[") && starts_with_tag(text_.substr(1))) return consume(text_, "[");
    return consume(text_, "[#]");
  }

  void keep_tag(const Tag& tag) {
    if (draft_.in_movetext) end_game();
    if (row_line_ && (row_game_has_ended_ || draft_.has_opening_tag(tag)))
      return fail_on_next_game();
    if (!row_line_ && draft_.begun && (draft_.has_opening_tag(tag) || repeats_tags(tag.name))) {
      note_end();
      draft_.finish_bare_tags();
    }
    begin_game();
    draft_.keep(tag);
  }

  void read_rarity() {
    const char c = text_[0];
    if (c == ';' ||
        (is_remark(text_) && (is_between_games() || at_line_start()) && !is_mate_sign())) {
      take_line(text_);
    } else if (const auto result = take_result(text_)) {
      if (!row_game_has_ended_) draft_.statement.movetext_result = result;
      draft_.in_movetext = true;
      skip_closing_words();
      end_game();
    } else if (c == '(') {
      std::string_view rest = text_;
      if (!take_variation(rest)) fail({"unclosed_variation", "a '(' has no ')'"});
      text_ = rest;
    } else if (c == ')' || c == '}' || c == ']') {
      if (draft_.begun) draft_.warn({"stray_bracket", "skipped a bracket that closes nothing"});
      text_.remove_prefix(1);
    } else if ((c == 'D' || c == 'N') && after_move_ && word_at(text_).size() == 1) {
      // Scid marks a diagram and a novelty so.
      text_.remove_prefix(1);
      if (const std::string_view next = text_.substr(0, 2);
          c == 'N' && next[0] == ' ' && is_file(next[1]))
        draft_.doubt_next_move();
    } else if (at_lost_piece() || !take_decoration(text_)) {
      fail_on_word();
      text_.remove_prefix(word_at(text_).size());
    }
  }

  /// A line that was wrapped before the "#" of a mate goes on with the result, or ends.
  bool is_mate_sign() const {
    if (text_[0] != '#' || !draft_.in_movetext || row_game_has_ended_) return false;
    std::string_view rest = trim(text_.substr(1, text_.find('\n')));
    return rest.starts_with('{') || rest.starts_with('(') || take_result(rest);
  }

  /// As in "0-1 White resigns", which starts no other game.
  void skip_closing_words() {
    // The next game may be on the same line, with many more: look for the line's end last.
    const std::string_view rest(
        std::ranges::find_if(text_, [](char c) { return c == '\n' || !is_blank(c); }), text_.end());
    MoveToken unused;
    if (rest.empty() || !is_letter(rest[0]) || parse_move(rest.data(), unused)) return;
    const std::string_view words = trim(rest.substr(0, rest.find_first_of("\n[{")));
    draft_.warn({"text_after_result", "skipped " + excerpt(words)});
    skip_to(words.data() + words.size());
  }

  /// "?f3" is what a lossy encoding leaves of a figurine. Without its "?" it would be a pawn's
  /// move.
  bool at_lost_piece() const {
    if (text_[0] != '?' || !is_letter(text_[text_.find_first_not_of('?')])) return false;
    return text_.data() == all_.data() || is_blank(text_.data()[-1]) || text_.data()[-1] == '.';
  }

  void begin_game() {
    if (draft_.begun) return;
    draft_.begun = true;
    draft_.record.offset = offset_here();
    draft_.record.line = line_here();
  }

  void enter_movetext() {
    if (row_game_has_ended_) fail_on_next_game();
    begin_game();
    draft_.in_movetext = true;
  }

  /// The first error stands. Reading goes on, to find the end of the game.
  void fail(Diagnostic error) {
    enter_movetext();
    if (!draft_.record.errors.empty()) return;
    draft_.record.errors = {std::move(error)};
    draft_.record.error_line = line_here();
  }

  void fail_on_next_game() {
    row_game_has_ended_ = false;
    fail({"several_games", "the cell holds more than one game"});
  }

  void fail_on_word() {
    if (draft_.record.errors.empty()) fail({"unknown_move", name_move(text_, draft_.plies())});
  }

  /// Also steps over the space that nearly always follows.
  void skip_to(const char* end) { text_.remove_prefix(end - text_.data() + (*end == ' ')); }

  std::uint32_t offset_here() const {
    return static_cast<std::uint32_t>(text_.data() - batch_.text.data());
  }

  bool at_line_start() const {
    const std::string_view before = text_between(all_.data(), text_.data());
    return before.empty() || before.ends_with('\n') || before.ends_with(kUtf8Mark);
  }

  /// Whether, after a blank line, a tag comes again: then it is the next game's.
  bool repeats_tags(std::string_view name) const {
    const std::size_t here = offset_here();
    if (all_[here - 2] == ']') return false;
    int line_ends = 0;
    for (std::size_t at = here; is_blank(all_[at - 1]); --at) line_ends += all_[at - 1] == '\n';
    const std::size_t first = draft_.record.offset;
    return line_ends > 1 &&
           all_.substr(first, std::min(here - first, kLookBehind))
                   .find(std::string("[").append(name).append(" ")) != std::string_view::npos;
  }

  std::uint32_t line_here() {
    if (row_line_) return *row_line_;
    line_ += count_lines(all_.substr(counted_, offset_here() - counted_));
    counted_ = offset_here();
    return line_;
  }

  const ReadOptions& options_;
  RecordBatch& batch_;
  std::string_view all_;
  std::string_view text_;  ///< what is left of the stretch, which ends in "\n"
  GameDraft draft_;
  std::size_t counted_ = 0;  ///< the place up to which `line_` has counted
  std::uint32_t line_ = 0;
  std::size_t first_record_ = batch_.records.size();
  const char* not_prose_until_ = all_.data();
  bool after_move_ = false;
  std::optional<std::uint32_t> row_line_;  ///< when the text is a cell
  bool row_game_has_ended_ = false;
};

class PgnFormat final : public RecordFormat {
 public:
  using RecordFormat::RecordFormat;

  std::size_t next_boundary(std::string_view text, std::size_t from) const override {
    std::uint32_t lines = 0;
    return next_game_boundary(text, from, lines);
  }

  bool holds_games() const override { return true; }

  void parse(RecordBatch& batch, std::string_view part) const override {
    batch.holds_games = true;
    PgnParser(options(), batch).parse(part);
  }

  std::optional<Syntax> syntax() const override { return Syntax{plain::Kind::kPgn}; }
};

}  // namespace

std::unique_ptr<RecordFormat> make_pgn_format(const ReadOptions& options) {
  return std::make_unique<PgnFormat>(options);
}

void parse_game_in_row(plain::CellRow row, std::uint32_t line, const ReadOptions& options,
                       RecordBatch& batch) {
  PgnParser(options, batch).parse_row(row, line);
}

void report_fault(const RecordBatch& batch, const Replay& replay, Record& record) {
  const std::size_t token = batch.games.offsets[record.item] + replay.plies;
  if (batch.is_packed) {
    record.errors = {
        {"illegal_move", "the packed move at ply " + std::to_string(replay.plies + 1)}};
    return;
  }
  const std::string_view text = batch.text;
  const std::uint32_t offset = batch.move_offsets[token];
  record.errors = {{replay.fault == MoveFault::kAmbiguous ? "ambiguous_move" : "illegal_move",
                    name_move(text.substr(offset), replay.plies)}};
  record.error_line = record.line;
  if (!batch.is_in_cells)
    record.error_line += count_lines(text.substr(record.offset, offset - record.offset));
}

}  // namespace gridmate::formats
