#include "host/formats/tables/results.hpp"

#include <charconv>
#include <cmath>
#include <set>

#include "core/text/names.hpp"

namespace gridmate::formats {
namespace {

using MaybeWord = std::optional<std::string_view>;

constexpr std::string_view kWhiteHasWon = name_of(Result::kWhiteWins);
constexpr std::string_view kBlackHasWon = name_of(Result::kBlackWins);
constexpr std::string_view kDrawn = name_of(Result::kDraw);

std::optional<double> score_in(std::string_view cell) {
  if (cell.starts_with('+')) cell.remove_prefix(1);
  if (cell == "0,5") return 0.5;
  double score = 0;
  const auto [end, failure] = std::from_chars(cell.data(), end_of(cell), score);
  if (failure != std::errc{} || end != end_of(cell) || std::isnan(score)) return std::nullopt;
  return score;
}

MaybeWord result_for(const ResultStyle& style, std::string_view cell, std::string_view status) {
  if (cell.empty()) {
    if (is_among(status, "draw stalemate insufficientmaterialclaim ")) return kDrawn;
    // Without a winner, a flag has fallen against too little material.
    if (style.columns == ResultStyle::kWinner && is_among(status, "outoftime timeout "))
      return kDrawn;
    return is_among(status, "created started ") ? MaybeWord("*") : std::nullopt;
  }
  if (is_letter(cell[0])) {
    if (is_among(cell, "white whitewin whitewins whitewon ")) return kWhiteHasWon;
    if (is_among(cell, "black blackwin blackwins blackwon ")) return kBlackHasWon;
    return is_among(cell, "draw drawn tie ") ? MaybeWord(kDrawn) : std::nullopt;
  }
  const std::optional<double> score = score_in(cell);
  const std::string_view meant = score == 0.5                        ? kDrawn
                                 : score == 0                        ? style.zero
                                 : score == 1                        ? style.one
                                 : score == -1 && !style.one.empty() ? kBlackHasWon
                                                                     : "";
  return meant.empty() ? std::nullopt : MaybeWord(meant);
}

MaybeWord termination_for(std::string_view status) {
  if (is_among(status, "outoftime timevsinsufficient ")) return "time forfeit";
  if (is_among(status, "draw agreed ")) return "normal";
  if (is_among(status, "aborted nostart ")) return "abandoned";
  if (is_among(status, "created started ")) return "unterminated";
  return is_among(status, "50move ") ? MaybeWord("50-move rule") : std::nullopt;
}

StatedEnd of_each_side(std::string_view white, std::string_view black) {
  const std::string_view loser = white == "win" ? black : white;
  // The reason is copied over the cells, so it must not be a view of them.
  const std::string_view reason = loser == "timeout"      ? "time forfeit"
                                  : loser == "resigned"   ? "resignation"
                                  : loser == "abandoned"  ? "abandoned"
                                  : loser == "repetition" ? "repetition"
                                                          : termination_for(loser).value_or("");
  if (white == "win" || black == "win")
    return {white == "win" ? kWhiteHasWon : kBlackHasWon, reason};
  const bool is_draw =
      is_among(white, "agreed repetition stalemate insufficient 50move timevsinsufficient ");
  return {is_draw ? MaybeWord(kDrawn) : std::nullopt, reason};
}

}  // namespace

ResultStyle result_style(ResultStyle::Columns columns, std::span<const std::string> values) {
  std::set<double> scores;
  for (const std::string& value : values) {
    if (const std::optional<double> score = score_in(trim(value))) scores.insert(*score);
  }
  scores.erase(0);
  scores.erase(1);
  if (scores == std::set{0.5}) return {columns, kWhiteHasWon, kBlackHasWon};
  if (scores == std::set{-1.0}) return {columns, kWhiteHasWon, kDrawn};
  // Other numbers are classes, and so may a winner's be.
  return {columns, scores.empty() && columns == ResultStyle::kResult ? kWhiteHasWon : ""};
}

bool is_status(std::string_view word) {
  return is_among(word, "mate resign stalemate timeout draw outoftime aborted nostart started ");
}

StatedEnd in_pgn_words(const ResultStyle& style, std::string_view result,
                       std::string_view termination) {
  result = trim(result);
  termination = trim(termination);
  if (style.columns == ResultStyle::kEachSide) return of_each_side(result, termination);
  return {result_for(style, result, termination), termination_for(termination)};
}

}  // namespace gridmate::formats
