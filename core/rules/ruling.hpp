#pragma once

// Why a game stopped, and whether its stated result stands.

#include "core/rules/game_notes.hpp"
#include "core/rules/outcome.hpp"
#include "core/text/names.hpp"

namespace gridmate {
namespace detail {

/// Where `words` last stand in `text`, in any case, or null.
GM_OUTLINED const char* find_last(std::string_view text, std::string_view words) {
  for (std::size_t end = text.size(); end >= words.size(); --end) {
    const char* const at = text.data() + end - words.size();
    if (equal_ignoring_case({at, words.size()}, words)) return at;
  }
  return nullptr;
}

/// Without the player's name, which may be any word, before the verb of "Name wins by
/// resignation".
GM_SHARED std::string_view reason_in(std::string_view termination) {
  const char* verb = end_of(termination);
  const auto look_for = [&](std::string_view word) {
    const char* const at = find_last(termination, word);
    if (at != nullptr && at < verb) verb = at;
  };
  const auto look_for_each = [&](auto... words) { (look_for(words), ...); };
  if (find_last(termination, " "sv) == nullptr) return termination;
  look_for_each(" won "sv, " wins "sv, " lost "sv, " loses "sv, " forfeits "sv, " resigns"sv,
                " resigned"sv, " ran out "sv, " disconnect"sv, " abandoned"sv);
  return verb == end_of(termination) ? termination : text_between(verb, end_of(termination));
}

/// What Termination tags say. The first that is found counts.
GM_SHARED std::string_view ending_named_in(std::string_view reason) {
  const auto says = [reason](auto... words) { return (find_last(reason, words) || ...); };
  if (says("time forfeit"sv, "on time"sv, "timeout"sv, "out of time"sv)) return "timeout"sv;
  if (says("abandon"sv, "disconnect"sv, "stalled connection"sv)) return "abandoned"sv;
  if (says("adjudicat"sv)) return "adjudication"sv;
  if (says("resign"sv)) return "resignation"sv;
  if (says("agreement"sv)) return "agreement"sv;
  if (says("repetition"sv)) return "threefold_repetition"sv;
  if (says("50-move"sv, "50 move"sv, "fifty"sv)) return "fifty_moves"sv;
  if (says("unterminated"sv, "unfinished"sv)) return "unfinished"sv;
  return {};
}

constexpr bool is_stated(std::optional<Result> result) {
  return result && result != Result::kUndecided;
}

constexpr bool is_win(std::optional<Result> result) {
  return result == Result::kWhiteWins || result == Result::kBlackWins;
}

}  // namespace detail

/// All that ending_of() and audit_of() give, each with a space after it.
inline constexpr std::size_t kVerdictWordCount = 18;
constexpr std::string_view verdict_words() {
  return "checkmate stalemate insufficient_material dead_position seventyfive_moves "
         "fivefold_repetition threefold_repetition fifty_moves resignation agreement timeout "
         "abandoned adjudication unfinished unknown ok wrong_result unwinnable_win "sv;
}

/// The first of those words that is an audit.
inline constexpr std::size_t kFirstAudit = 15;

/// The place of one among them.
GM_OUTLINED std::size_t place_of_verdict(std::string_view word) {
  std::size_t place = 0;
  for (const char* at = verdict_words().data(); !stands_at(at, word); ++place) {
    while (*at++ != ' ') {
    }
  }
  return place;
}

/// The `ending` of a game whose last position has these labels.
GM_SHARED std::string_view ending_of(const Labels& last, const Statement& statement) {
  if (last.outcome != Outcome::kOngoing) return name_of(last.outcome);
  const std::optional<Result> declared = statement.declared();
  if (declared == Result::kDraw && last.threefold) return "threefold_repetition"sv;
  if (declared == Result::kDraw && last.fifty_moves) return "fifty_moves"sv;

  // A third of Lichess's games say just this, and are spared the searches below.
  if (equal(statement.termination, "Time forfeit"sv)) return "timeout"sv;
  const std::string_view reason = detail::reason_in(statement.termination);
  // Lichess calls a resignation and an agreed draw "Normal".
  if (equal_ignoring_case(reason, "normal"sv)) {
    if (declared == Result::kDraw) return "agreement"sv;
    if (detail::is_win(declared)) return "resignation"sv;
  }
  const std::string_view named = detail::ending_named_in(reason);
  if (!named.empty()) return named;
  return declared == Result::kUndecided ? "unfinished"sv : "unknown"sv;
}

/// The `audit` of a game; empty if it states no result. `proofs` are of its last position.
GM_SHARED std::string_view audit_of(const Replay& replay, const Statement& statement,
                                    std::string_view ending, winnability::Verdicts proofs) {
  const auto cannot_mate = [proofs](Color player) {
    return proofs.of(player) == winnability::Verdict::kCannotMate;
  };
  const std::optional<Result> declared = statement.declared();
  if (!detail::is_stated(declared)) return {};
  if (detail::is_stated(statement.movetext_result) && statement.movetext_result != declared) {
    return "wrong_result"sv;
  }
  if (replay.ended_by != Outcome::kOngoing) {
    // Only a mate depends on the turn, and no move can follow one.
    return declared == result_of(replay.ended_by, replay.last.turn) ? "ok"sv : "wrong_result"sv;
  }
  if (declared == Result::kDraw && equal(ending, "timeout"sv)) {
    // The flag that fell is that of the player to move.
    const Color other = opposite(replay.last.turn);
    return cannot_mate(other) ? "ok"sv : "wrong_result"sv;
  }
  if (!detail::is_win(declared)) return "ok"sv;
  const Color winner = declared == Result::kWhiteWins ? Color::kWhite : Color::kBlack;
  return cannot_mate(winner) ? "unwinnable_win"sv : "ok"sv;
}

struct Ruling {
  std::string_view ending;
  std::string_view audit;
};

/// `last` and `proofs` are of a game's last position.
GM_SHARED Ruling rule_on(const Replay& replay, const Statement& statement, const Labels& last,
                         winnability::Verdicts proofs) {
  const std::string_view ending = ending_of(last, statement);
  return {ending, audit_of(replay, statement, ending, proofs)};
}

}  // namespace gridmate
