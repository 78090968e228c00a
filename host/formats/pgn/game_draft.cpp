#include "host/formats/pgn/game_draft.hpp"

#include <array>
#include <bit>

#include "host/formats/diagnostic.hpp"
#include "host/formats/notation/fen.hpp"

namespace gridmate::formats {
namespace {

constexpr std::array<std::string_view, 5> kStandardVariants = {"", "Standard", "normal", "chess",
                                                               "From Position"};
constexpr std::array<std::string_view, 4> kChess960Variants = {"Chess960", "Chess 960",
                                                               "fischerandom", "fischerrandom"};

bool is_among(std::span<const std::string_view> names, std::string_view wanted) {
  return std::ranges::any_of(names, [&](auto name) { return equal_ignoring_case(name, wanted); });
}

inline bool is_named(const Tag& tag, std::string_view lower_case) {
  return tag.name.size() == lower_case.size() && (tag.name[0] | 0x20) == lower_case[0] &&
         equal_ignoring_case(tag.name, lower_case);
}

ParsedFen starting_position(std::string_view variant, std::string_view fen, bool chess960) {
  if (is_among(kChess960Variants, variant)) {
    chess960 = true;
  } else if (!is_among(kStandardVariants, variant)) {
    return {.error = "unsupported_variant: " + excerpt(variant)};
  }
  if (!fen.empty()) return parse_fen(fen, chess960);
  ParsedFen start{kStartPosition};
  start.position.chess960 = chess960;
  return start;
}

}  // namespace

void GameDraft::keep(const Tag& tag) {
  if (tag.repaired) warn("bad_tag: a tag lacks a quote or a bracket");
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

void GameDraft::warn(std::string_view warning) {
  if (record.warning.find(warning) == std::string::npos) add_warning(record.warning, warning);
}

void GameDraft::finish() {
  if (!begun) return forget();
  if (double_forfeit_) drop_double_forfeit();
  ParsedFen start = starting_position(variant_, fen_, options_.chess960);
  if (!start.error.empty()) {  // it outranks an error in the moves, which it explains
    record.error = std::move(start.error);
    record.error_line = record.line;
  }
  if (!start.warning.empty()) warn(start.warning);
  if (has_null_move()) warn("null_move: a player passes the turn");
  if (record.error.empty()) {
    record.item = static_cast<std::uint32_t>(batch_.games.size());
    batch_.games.finish_game(start.position);
    batch_.statements.push_back(statement);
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
  forget();
}

void GameDraft::finish_bare_tags() {
  if (statement.tag_result || !fen_.empty()) return finish();
  forget();
  warn("tags_without_game: skipped tags before it that had neither moves nor a result");
}

bool GameDraft::has_null_move() const {
  // As whole words and without an early exit, the compiler compares a vector of tokens at once.
  const auto null_move = std::bit_cast<std::uint32_t>(MoveToken{.kind = MoveToken::kNull});
  unsigned found = 0;
  for (const MoveToken& token : std::span(batch_.games.tokens).last(plies())) {
    found |= load<std::uint32_t>(&token) == null_move;
  }
  return found != 0;
}

/// Where both players lose, the movetext ends in "0-0", which is then no castling.
void GameDraft::drop_double_forfeit() {
  if (statement.movetext_result || plies() == 0) return;
  const std::string_view last = batch_.text.view().substr(batch_.move_offsets.back());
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
