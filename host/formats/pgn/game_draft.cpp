#include "host/formats/pgn/game_draft.hpp"

#include "host/formats/excerpt.hpp"
#include "host/formats/notation/fen.hpp"

namespace gridmate::formats {
namespace {

bool is_named(const Tag& tag, std::string_view name) { return equal_ignoring_case(tag.name, name); }

ParsedFen starting_position(std::string_view variant, std::string_view fen, bool chess960) {
  const Variant rules = variant_named(variant);
  if (rules == Variant::kUnsupported)
    return {.errors = {{"unsupported_variant", excerpt(variant)}}};
  chess960 |= rules == Variant::kChess960;
  return fen.empty() ? ParsedFen{start_position(chess960)} : parse_fen(fen, chess960);
}

}  // namespace

void GameDraft::keep(const Tag& tag) {
  if (tag.repaired) warn({"bad_tag", "a tag lacks a quote or a bracket"});
  has_event_ |= is_named(tag, "event");
  if (is_named(tag, "fen")) fen_ = trim(tag.value);
  if (is_named(tag, "variant")) variant_ = trim(tag.value);
  if (is_named(tag, "termination")) statement.termination = trim(tag.value);
  if (is_named(tag, "result")) {
    std::string_view value = trim(tag.value);
    double_forfeit_ = value == "0-0";
    statement.tag_result = take_result(value);
  }
  for (std::size_t i = 0; i < tags_.size(); ++i) {
    if (equal_ignoring_case(tag.name, options_.tags[i])) tags_[i] = tag.value;
  }
}

bool GameDraft::has_opening_tag(const Tag& tag) const {
  return (has_event_ && is_named(tag, "event")) || (!fen_.empty() && is_named(tag, "fen"));
}

void GameDraft::warn(const Diagnostic& warning) {
  if (std::ranges::count(record.warnings, warning) == 0) record.warnings.push_back(warning);
}

void GameDraft::finish() {
  if (!begun) return forget();
  if (double_forfeit_) drop_double_forfeit();
  ParsedFen start = starting_position(variant_, fen_, options_.chess960);
  if (!start.errors.empty()) {  // it outranks an error in the moves, which it explains
    record.errors = std::move(start.errors);
    record.error_line = record.line;
  }
  for (const Diagnostic& warning : start.warnings) warn(warning);
  if (has_null_move()) warn({"null_move", "a player passes the turn"});
  if (record.errors.empty()) {
    record.item = static_cast<std::uint32_t>(batch_.games.size());
    batch_.games.finish_game(start.position);
    batch_.statements.push_back(statement);
  }
  batch_.records.push_back(std::move(record));
  for (std::size_t i = 0; i < tags_.size(); ++i) {
    append_pgn_tag(batch_.tags[i], tags_[i]);
  }
  forget();
}

void GameDraft::finish_bare_tags() {
  if (statement.tag_result || !fen_.empty()) return finish();
  forget();
  warn({"tags_without_game", "skipped tags before it that had neither moves nor a result"});
}

bool GameDraft::has_null_move() const {
  return std::ranges::any_of(std::span(batch_.games.tokens).last(plies()),
                             [](MoveToken token) { return token.kind == MoveToken::kNull; });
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
  begun = in_movetext = has_event_ = double_forfeit_ = false;
  record = {};
  statement = {};
  fen_ = variant_ = {};
}

}  // namespace gridmate::formats
