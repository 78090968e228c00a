#include "host/formats/pgn.hpp"

#include <array>

#include "host/formats/diagnostic.hpp"
#include "host/formats/fen.hpp"
#include "host/formats/lines.hpp"
#include "host/formats/pgn_boundary.hpp"
#include "host/formats/pgn_elements.hpp"
#include "host/formats/record_format.hpp"
#include "host/formats/san.hpp"

namespace gridmate::formats {
namespace {

constexpr std::array<std::string_view, 5> kStandardVariants = {"", "Standard", "normal", "chess",
                                                               "From Position"};
constexpr std::array<std::string_view, 4> kChess960Variants = {"Chess960", "Chess 960",
                                                               "fischerandom", "fischerrandom"};

bool is_among(std::span<const std::string_view> names, std::string_view wanted) {
  return std::ranges::any_of(names, [&](auto name) { return equal_ignoring_case(name, wanted); });
}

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

/// Turns the text of a batch into games. It reads one stretch between two boundaries at a time,
/// which is nearly always one game.
class PgnParser {
 public:
  PgnParser(const ReadOptions& options, RecordBatch& batch)
      : options_(options), batch_(batch), all_(batch.text.view()), tags_(options.tags.size()) {}

  void parse() {
    for (std::size_t start = 0, end = 0; start < all_.size(); start = end) {
      end = next_game_boundary(all_, start);
      text_ = all_.substr(start, end - start);
      if (text_.size() > kMaxRecordBytes) {
        batch_.add_error(too_long_error(), line_here());
        continue;
      }
      while (!text_.empty()) read_element();
      finish_game();
    }
  }

 private:
  /// What is known of the game that is being read.
  struct Draft {
    bool begun = false;
    bool in_movetext = false;
    bool has_null_move = false;
    Record record;
    Statement statement;
    std::string_view first_tag;
    std::string_view fen;
    std::string_view variant;
  };

  void read_element() {
    const char c = text_[0];
    if (is_blank(c)) return text_.remove_prefix(1);
    if (c == '{') return read_comment();
    if (is_digit(c) && skip_move_number()) return;
    if (c == '[' && read_bracket()) return;
    if (!read_move()) read_rarity();
  }

  bool skip_move_number() {
    const char* end = text_.data();
    while (is_digit(*end)) ++end;
    if (text_[0] == '0' || (*end != '.' && !is_blank(*end) && !is_letter(*end) &&
                            !text_.substr(end - text_.data()).starts_with("…"))) {
      return false;
    }
    while (*end == '.') ++end;
    skip_to(end);
    return true;
  }

  bool read_move() {
    MoveToken token;
    const char* end = parse_move(text_.data(), token);
    if (!end) return false;
    enter_movetext();
    if (plies() == kMaxPlies) [[unlikely]] {
      fail("too_many_plies: more than " + std::to_string(kMaxPlies));
    } else {
      draft_.has_null_move |= token.kind == MoveToken::kNull;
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
      fail("unclosed_comment: a '{' has no '}'");
      return text_.remove_prefix(text_.size());
    }
    if (options_.annotations && plies() > 0) {
      read_annotation(text_.substr(0, end), batch_.annotations.back());
    }
    skip_to(text_.data() + end + 1);
  }

  bool read_bracket() {
    std::string_view rest = text_;
    if (const auto tag = take_tag(rest); tag && !(tag->repaired && draft_.in_movetext)) {
      keep_tag(*tag);
      text_ = rest;
      return true;
    }
    // Forums wrap games in these.
    for (const std::string_view wrapper : {"[pgn]", "[/pgn]"}) {
      if (!equal_ignoring_case(text_.substr(0, wrapper.size()), wrapper)) continue;
      if (draft_.in_movetext) finish_game();
      text_.remove_prefix(wrapper.size());
      return true;
    }
    return consume(text_, "[#]");
  }

  void keep_tag(const Tag& tag) {
    if (draft_.in_movetext) finish_game();
    if (tag.name == draft_.first_tag && follows_blank_line()) {
      forget_game();
      add_warning(draft_.record.warning,
                  "tags_without_game: skipped tags before it that had neither moves nor a result");
    }
    begin_game();
    if (draft_.first_tag.empty()) draft_.first_tag = tag.name;
    if (tag.repaired) warn_once("bad_tag: a tag lacks a quote or a bracket");

    std::string_view value = trim(tag.value);
    if (equal_ignoring_case(tag.name, "FEN")) draft_.fen = value;
    if (equal_ignoring_case(tag.name, "Variant")) draft_.variant = value;
    if (equal_ignoring_case(tag.name, "Termination")) draft_.statement.termination = value;
    if (equal_ignoring_case(tag.name, "Result")) draft_.statement.tag_result = take_result(value);
    for (std::size_t i = 0; i < tags_.size(); ++i) {
      if (equal_ignoring_case(tag.name, options_.tags[i])) tags_[i] = tag.value;
    }
  }

  void read_rarity() {
    const char c = text_[0];
    if (c == ';' || (c == '%' && at_line_start())) {
      take_line(text_);
    } else if (const auto result = take_result(text_)) {
      draft_.statement.movetext_result = result;
      finish_game();
    } else if (c == '(') {
      std::string_view rest = text_;
      if (!take_variation(rest)) fail("unclosed_variation: a '(' has no ')'");
      text_ = rest;
    } else if (c == ')' || c == '}') {
      if (draft_.begun) warn_once("stray_bracket: skipped a bracket that closes nothing");
      text_.remove_prefix(1);
    } else if (!take_decoration(text_)) {
      if (draft_.record.error.empty()) fail("unknown_move: " + name_move(text_, plies()));
      text_.remove_prefix(word_at(text_).size());
    }
  }

  void begin_game() {
    if (draft_.begun) return;
    draft_.begun = true;
    draft_.record.offset = offset_here();
    draft_.record.line = line_here();
  }

  void enter_movetext() {
    begin_game();
    draft_.in_movetext = true;
  }

  /// The first error stands. Reading goes on, to find the end of the game.
  void fail(std::string error) {
    enter_movetext();
    if (!draft_.record.error.empty()) return;
    draft_.record.error = std::move(error);
    draft_.record.error_line = line_here();
  }

  void warn_once(std::string_view warning) {
    if (draft_.record.warning.find(warning) == std::string::npos) {
      add_warning(draft_.record.warning, warning);
    }
  }

  /// An error here outranks those of the moves, which it explains.
  ParsedFen starting_position() const {
    const bool chess960 = is_among(kChess960Variants, draft_.variant);
    if (!chess960 && !is_among(kStandardVariants, draft_.variant)) {
      return {.error = "unsupported_variant: " + excerpt(draft_.variant)};
    }
    if (!draft_.fen.empty()) return parse_fen(draft_.fen, chess960 || options_.chess960);
    ParsedFen start{kStartPosition};
    start.position.chess960 = chess960 || options_.chess960;
    return start;
  }

  void finish_game() {
    if (!draft_.begun) return forget_game();
    Record& record = draft_.record;
    ParsedFen start = starting_position();
    if (!start.error.empty()) {
      record.error = std::move(start.error);
      record.error_line = record.line;
    }
    if (!start.warning.empty()) add_warning(record.warning, start.warning);
    if (draft_.has_null_move) add_warning(record.warning, "null_move: a player passes the turn");
    if (record.error.empty()) {
      record.item = static_cast<std::uint32_t>(batch_.games.size());
      batch_.games.finish_game(start.position);
      batch_.statements.push_back(draft_.statement);
    }
    batch_.records.push_back(std::move(record));
    for (std::size_t i = 0; i < tags_.size(); ++i) {
      const auto& value = tags_[i];
      if (value && value->find('\\') != std::string_view::npos) {
        batch_.tags[i].append_text(unescape(*value));
      } else {
        append_tag(batch_.tags[i], value);
      }
    }
    forget_game();
  }

  void forget_game() {
    const std::size_t kept = batch_.games.offsets.back();
    batch_.games.tokens.resize(kept);
    batch_.move_offsets.resize(kept);
    if (options_.annotations) batch_.annotations.resize(kept);
    std::ranges::fill(tags_, std::nullopt);
    draft_ = {};
  }

  /// Also steps over the space that nearly always follows.
  void skip_to(const char* end) { text_.remove_prefix(end - text_.data() + (*end == ' ')); }

  std::size_t plies() const { return batch_.games.tokens.size() - batch_.games.offsets.back(); }
  std::uint32_t offset_here() const {
    return static_cast<std::uint32_t>(text_.data() - all_.data());
  }

  bool at_line_start() const {
    const std::string_view before = all_.substr(0, offset_here());
    return before.empty() || before.ends_with('\n') || before.ends_with(kByteOrderMark);
  }

  bool follows_blank_line() const {
    int line_ends = 0;
    for (std::size_t at = offset_here(); at > 0 && is_blank(all_[at - 1]); --at) {
      line_ends += all_[at - 1] == '\n';
    }
    return line_ends > 1;
  }

  std::uint32_t line_here() {
    line_ += count_lines(all_.substr(counted_, offset_here() - counted_));
    counted_ = offset_here();
    return line_;
  }

  const ReadOptions& options_;
  RecordBatch& batch_;
  std::string_view all_;
  std::string_view text_;  ///< what is left of the stretch, which ends in "\n"
  Draft draft_;
  std::vector<std::optional<std::string_view>> tags_;
  std::size_t counted_ = 0;
  std::uint32_t line_ = 0;
};

class PgnFormat final : public RecordFormat {
 public:
  explicit PgnFormat(ReadOptions options) : options_(std::move(options)) {}

  std::size_t next_boundary(std::string_view text, std::size_t from) const override {
    return next_game_boundary(text, from);
  }

  void parse(RecordBatch& batch) const override {
    batch.holds_games = true;
    PgnParser(options_, batch).parse();
  }

 private:
  ReadOptions options_;
};

}  // namespace

std::unique_ptr<RecordFormat> make_pgn_format(const ReadOptions& options) {
  return std::make_unique<PgnFormat>(options);
}

void report_fault(const RecordBatch& batch, const Replay& replay, Record& record) {
  const std::size_t token = batch.games.offsets[record.item] + replay.plies;
  const std::string_view text = batch.text.view();
  const std::uint32_t offset = batch.move_offsets[token];
  record.error = replay.fault == MoveFault::kAmbiguous ? "ambiguous_move: " : "illegal_move: ";
  record.error += name_move(text.substr(offset), replay.plies);
  record.error_line = record.line + count_lines(text.substr(record.offset, offset - record.offset));
}

}  // namespace gridmate::formats
