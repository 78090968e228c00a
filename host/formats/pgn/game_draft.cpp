#include "host/formats/pgn/game_draft.hpp"

#include "core/rows/time_control.hpp"
#include "core/rules/notation.hpp"
#include "host/formats/notation/moves.hpp"
#include "host/formats/text.hpp"

namespace gridmate::formats {
namespace {

bool is_named(const Tag& tag, std::string_view name) { return equal_ignoring_case(tag.name, name); }

std::size_t legal_plies(Position position, std::span<const MoveToken> tokens) {
  return play_tokens(position, tokens);
}

}  // namespace

void GameDraft::start_from(plain::CellRow row) {
  row_ = row;
  fen_ = trim(row[plain::kFenCell]);
  variant_ = trim(row[plain::kVariantCell]);
  statement.termination = trim(row[plain::kTerminationCell]);
  keep_result(row[plain::kResultCell]);
  for (std::size_t i = 0; i < tags_.size(); ++i) {
    if (options_.tags[i] == "TimeControl") time_control_ = row[plain::kRoles + i];
  }
}

void GameDraft::keep_result(std::string_view value) {
  value = trim(value);
  double_forfeit_ = value == "0-0";
  statement.tag_result = take_result(value);
}

void GameDraft::keep(const Tag& tag) {
  if (tag.repaired) warn({"bad_tag", "a tag lacks a quote or a bracket"});
  if (options_.lists_tags) batch_.list_tag(tag.name, tag.value);
  has_event_ |= is_named(tag, "event");
  if (is_named(tag, "fen")) has_fen_ = !(fen_ = trim(tag.value)).empty();
  if (is_named(tag, "variant")) variant_ = trim(tag.value);
  if (is_named(tag, "termination")) statement.termination = trim(tag.value);
  if (is_named(tag, "timecontrol")) time_control_ = tag.value;
  if (is_named(tag, "result")) keep_result(tag.value);
  for (std::size_t i = 0; i < tags_.size(); ++i) {
    if (equal_ignoring_case(tag.name, options_.tags[i])) tags_[i] = tag.value;
  }
}

bool GameDraft::has_opening_tag(const Tag& tag) const {
  return (has_event_ && is_named(tag, "event")) || (has_fen_ && is_named(tag, "fen"));
}

bool GameDraft::awaits_first_move() const {
  if (numbers_from_zero) return true;
  return plies() == 1 && !fen_.empty() && parse_fen(fen_).position.turn == Color::kBlack;
}

/// KQkq with no Variant tag is Chess960 if only that lets the game castle.
ParsedFen GameDraft::starting_position() const {
  const Variant rules = variant_named(variant_);
  if (rules == Variant::kUnsupported)
    return {.errors = {{"unsupported_variant", excerpt(variant_)}}};
  const bool chess960 = options_.chess960 || rules == Variant::kChess960;
  if (fen_.empty() || fen_ == "startpos") return {start_position(chess960)};
  ParsedFen start = parse_fen(fen_, chess960);
  if (!start.errors.empty() || !start.needs_chess960) return start;
  ParsedFen shuffled = parse_fen(fen_, true);
  return legal_plies(shuffled.position, tokens()) > legal_plies(start.position, tokens()) ? shuffled
                                                                                          : start;
}

/// "N f6" is an error if a knight could have gone there.
void GameDraft::settle_doubts(Position position) {
  auto doubt = doubts_.begin();
  for (std::size_t ply = 0; ply < plies() && doubt != doubts_.end(); ++ply) {
    MoveToken knight = tokens()[ply];
    if (knight.from_file == knight.to % 8) knight.from_file = MoveToken::kAny;
    const bool is_doubtful = *doubt == ply && knight.piece == Piece::kPawn;
    knight.piece = Piece::kKnight;
    if (is_doubtful && resolve(position, knight).fault != MoveFault::kIllegal) {
      record.errors = {{"ambiguous_move", "the 'N' before ply " + std::to_string(ply + 1) +
                                              " may be a knight, or the mark of a novelty"}};
      record.error_line = record.line;
      return;
    }
    while (doubt != doubts_.end() && *doubt == ply) ++doubt;
    if (play_tokens(position, tokens().subspan(ply, 1)) == 0) return;
  }
}

/// Such clocks have hours if that puts the first of them nearer to the clock before it, or to the
/// TimeControl. With neither, only one that is too large for hours tells.
void GameDraft::settle_clocks() {
  constexpr std::int64_t kMostHours = 3 * 60'000 + 59'000;  // "3:59", as it has been read
  const std::span notes = std::span(batch_.annotations).last(plies());
  std::erase_if(short_clocks_, [&](std::size_t ply) {
    return ply >= notes.size() || notes[ply].clock == Annotation::kNone;
  });
  short_clocks_.erase(std::unique(short_clocks_.begin(), short_clocks_.end()), short_clocks_.end());
  if (short_clocks_.empty()) return;
  const TimeControl control = time_control_in(time_control_);
  std::int64_t before = control.has_clock() ? control.start() : Annotation::kNone;
  for (const Annotation& earlier : notes.first(short_clocks_[0])) {
    if (earlier.clock != Annotation::kNone) before = earlier.clock;
  }
  const std::int64_t first = notes[short_clocks_[0]].clock;
  if (before == Annotation::kNone) {
    if (first > kMostHours) return;
    warn(
        {"ambiguous_clock",
         "a clock like 1:29 may have hours or seconds, and no TimeControl tells; it was left out"});
    for (const std::size_t ply : short_clocks_) notes[ply].clock = Annotation::kNone;
  } else if (std::abs(60 * first - before) < std::abs(first - before)) {
    for (const std::size_t ply : short_clocks_) notes[ply].clock *= 60;
  }
}

void GameDraft::check_result_cell() {
  const std::string_view cell = row_ ? trim((*row_)[plain::kResultCell]) : "";
  if (statement.declared() || double_forfeit_ || is_among(cell, " nan na null none unknown "))
    return;
  warn({"unknown_result", excerpt(cell) + " does not say who won: write 1-0, 0-1 or 1/2-1/2"});
}

void GameDraft::warn(const Diagnostic& warning) {
  if (std::ranges::count(record.warnings, warning) == 0) record.warnings.push_back(warning);
}

void GameDraft::finish() {
  if (!begun) return forget();
  if (double_forfeit_) drop_double_forfeit();
  if (!short_clocks_.empty()) settle_clocks();
  check_result_cell();
  ParsedFen start = starting_position();
  if (!start.errors.empty()) {  // it outranks an error in the moves, which it explains
    record.errors = std::move(start.errors);
    record.error_line = record.line;
  }
  for (const Diagnostic& warning : start.warnings) warn(warning);
  if (std::ranges::any_of(tokens(), [](MoveToken token) { return token.kind == MoveToken::kNull; }))
    warn({"null_move", "a player passes the turn"});
  if (record.errors.empty() && !doubts_.empty()) settle_doubts(start.position);
  if (record.errors.empty()) {
    record.item = static_cast<std::uint32_t>(batch_.games.size());
    batch_.games.finish_game(start.position);
    batch_.statements.push_back(statement);
  }
  batch_.records.push_back(std::move(record));
  append_game_tags(batch_, tags_, row_);
  forget();
}

void GameDraft::finish_bare_tags() {
  if (statement.tag_result || !fen_.empty()) return finish();
  forget();
  warn({"tags_without_game", "skipped tags before it that had neither moves nor a result"});
}

/// Where both players lose, the movetext ends in "0-0", which is then no castling.
void GameDraft::drop_double_forfeit() {
  if (statement.movetext_result || plies() == 0) return;
  const std::string_view last = batch_.text.substr(batch_.move_offsets.back());
  if (!last.starts_with("0-0") || last.starts_with("0-0-")) return;
  batch_.games.tokens.pop_back();
  batch_.move_offsets.pop_back();
  if (options_.annotations) batch_.annotations.pop_back();
}

void GameDraft::forget() {
  const std::size_t kept = batch_.games.offsets.back();
  batch_.games.tokens.resize(kept);
  batch_.move_offsets.resize(kept);
  if (options_.annotations) batch_.annotations.resize(kept);
  std::ranges::fill(tags_, std::nullopt);
  doubts_.clear();
  short_clocks_.clear();
  begun = in_movetext = numbers_from_zero = has_event_ = has_fen_ = double_forfeit_ = false;
  record = {};
  statement = {};
  fen_ = variant_ = time_control_ = {};
}

}  // namespace gridmate::formats
