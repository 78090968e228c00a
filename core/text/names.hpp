#pragma once

#include <optional>

// The words that rows have for labels.

#include "core/mates/findings.hpp"
#include "core/rules/labels.hpp"
#include "core/text/ascii.hpp"
#include "core/winnability/verdict.hpp"

namespace gridmate {

constexpr std::string_view name_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::kCheckmate: return "checkmate"sv;
    case Outcome::kStalemate: return "stalemate"sv;
    case Outcome::kInsufficientMaterial: return "insufficient_material"sv;
    case Outcome::kDeadPosition: return "dead_position"sv;
    case Outcome::kSeventyFiveMoves: return "seventyfive_moves"sv;
    case Outcome::kFivefoldRepetition: return "fivefold_repetition"sv;
    case Outcome::kOngoing: break;
  }
  return "ongoing"sv;
}

constexpr std::string_view name_of(Result result) {
  switch (result) {
    case Result::kWhiteWins: return "1-0"sv;
    case Result::kBlackWins: return "0-1"sv;
    case Result::kDraw: return "1/2-1/2"sv;
    case Result::kHalfToWhite: return "1/2-0"sv;
    case Result::kHalfToBlack: return "0-1/2"sv;
    case Result::kUndecided: break;
  }
  return "*"sv;
}

constexpr std::string_view name_of(Wdl wdl) {
  switch (wdl) {
    case Wdl::kLoss: return "loss"sv;
    case Wdl::kBlessedLoss: return "blessed_loss"sv;
    case Wdl::kDraw: return "draw"sv;
    case Wdl::kCursedWin: return "cursed_win"sv;
    case Wdl::kWin: return "win"sv;
    case Wdl::kUnknown: break;
  }
  return {};
}

constexpr std::string_view name_of(winnability::Verdict verdict) {
  if (verdict == winnability::Verdict::kUnknown) return "unknown"sv;
  return verdict == winnability::Verdict::kCanMate ? "true"sv : "false"sv;
}

GM_INLINE std::optional<Result> result_named(std::string_view name) {
  for (int number = 0; number <= static_cast<int>(Result::kHalfToBlack); ++number) {
    if (equal(name, name_of(static_cast<Result>(number)))) return static_cast<Result>(number);
  }
  return std::nullopt;
}

}  // namespace gridmate
