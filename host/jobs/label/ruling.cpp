#include "host/jobs/label/ruling.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <string>

#include "core/outcome.hpp"
#include "core/winnability/material.hpp"
#include "host/jobs/label/columns.hpp"

namespace gridmate::jobs {
namespace {

struct Phrase {
  std::string_view words;
  std::string_view ending;
};

/// What Termination tags say. The first that is found counts.
constexpr std::array<Phrase, 15> kPhrases = {{
    {"time forfeit", "timeout"},
    {"on time", "timeout"},
    {"timeout", "timeout"},
    {"abandon", "abandoned"},
    {"disconnect", "abandoned"},
    {"stalled connection", "abandoned"},
    {"adjudicat", "adjudication"},
    {"resign", "resignation"},
    {"agreement", "agreement"},
    {"repetition", "threefold_repetition"},
    {"50-move", "fifty_moves"},
    {"50 move", "fifty_moves"},
    {"fifty", "fifty_moves"},
    {"unterminated", "unfinished"},
    {"unfinished", "unfinished"},
}};

/// In lower case, and without the name in "Name won by resignation", which may be any word.
std::string reason_in(std::string_view termination) {
  const std::size_t won = termination.rfind(" won ");
  std::string reason(won == std::string_view::npos ? termination : termination.substr(won));
  std::ranges::transform(reason, reason.begin(), [](unsigned char c) { return std::tolower(c); });
  return reason;
}

bool is_stated(std::optional<Result> result) { return result && result != Result::kUndecided; }

bool cannot_mate(Color player, const Position& position, const winnability::Winnability* proofs) {
  if (proofs) return proofs->of(player).verdict == winnability::Verdict::kCannotMate;
  return player == position.turn ? lacks_mating_material<Side::kMover>(position.board)
                                 : lacks_mating_material<Side::kWaiter>(position.board);
}

}  // namespace

std::string_view ending_of(const Labels& last, const formats::Statement& statement) {
  if (last.outcome != Outcome::kOngoing) return name_of(last.outcome);
  const std::optional<Result> declared = statement.declared();
  if (declared == Result::kDraw && last.threefold) return "threefold_repetition";
  if (declared == Result::kDraw && last.fifty_moves) return "fifty_moves";

  const std::string reason = reason_in(statement.termination);
  // Lichess calls a resignation and an agreed draw "Normal".
  if (reason == "normal" && is_stated(declared)) {
    return declared == Result::kDraw ? "agreement" : "resignation";
  }
  for (const auto& [words, ending] : kPhrases) {
    if (reason.find(words) != std::string::npos) return ending;
  }
  return declared == Result::kUndecided ? "unfinished" : "unknown";
}

std::optional<std::string_view> audit_of(const Replay& replay, const formats::Statement& statement,
                                         const winnability::Winnability* proofs) {
  const std::optional<Result> declared = statement.declared();
  if (!is_stated(declared)) return std::nullopt;
  if (is_stated(statement.movetext_result) && statement.movetext_result != declared) {
    return "wrong_result";
  }
  if (replay.ended_by != Outcome::kOngoing) {
    // Only a mate depends on the turn, and no move can follow one.
    return declared == result_of(replay.ended_by, replay.last.turn) ? "ok" : "wrong_result";
  }
  if (declared == Result::kDraw) return "ok";
  const Color winner = declared == Result::kWhiteWins ? Color::kWhite : Color::kBlack;
  return cannot_mate(winner, replay.last, proofs) ? "unwinnable_win" : "ok";
}

}  // namespace gridmate::jobs
