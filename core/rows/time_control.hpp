#pragma once

// What a game's tags say of its players and its clock.

#include <optional>

#include "core/text/ascii.hpp"

namespace gridmate {

/// Removes up to nine digits from the front of a text.
constexpr bool take_whole(std::string_view& text, std::uint32_t& number) {
  std::size_t digits = 0;
  for (number = 0; digits < text.size() && is_digit(text[digits]); ++digits)
    number = 10 * number + static_cast<unsigned>(text[digits] - '0');
  text.remove_prefix(digits);
  return digits > 0 && digits <= 9;
}

/// 0 for "?", "-" and the like. A data frame writes "1500.0", and Lichess's studies "1500?".
constexpr std::uint32_t rating_in(std::string_view tag) {
  tag = trim(tag);
  std::uint32_t rating = 0;
  return take_whole(tag, rating) && (tag.empty() || equal(tag, ".0"sv) || equal(tag, "?"sv))
             ? rating
             : 0;
}

struct TimeControl {
  enum Kind : std::uint8_t { kUnknown, kOnePeriod, kPeriods, kCorrespondence };

  Kind kind = kUnknown;
  std::uint32_t seconds = 0;   ///< of the first period
  std::int64_t increment = 0;  ///< in milliseconds
};

/// As in "180+2", "10+0.1", "40/5400+30:1800+30", "-", or chess.com's daily "1/86400".
GM_OUTLINED TimeControl time_control_in(std::string_view tag) {
  const auto take = [&tag](char c) {
    if (tag.empty() || tag[0] != c) return false;
    tag.remove_prefix(1);
    return true;
  };
  tag = trim(tag);
  if (equal(tag, "-"sv)) return {TimeControl::kCorrespondence};
  TimeControl control{TimeControl::kOnePeriod};
  if (!take_whole(tag, control.seconds)) return {};
  if (take('/')) {
    control.kind = TimeControl::kPeriods;
    if (!take_whole(tag, control.seconds)) return {};
  }
  if (std::uint32_t whole = 0; take('+')) {
    if (!take_whole(tag, whole)) return {};
    control.increment = std::int64_t{1000} * whole;
    for (int unit = take('.') ? 100 : 0; unit > 0 && !tag.empty() && is_digit(tag[0]); unit /= 10) {
      control.increment += std::int64_t{unit} * (tag[0] - '0');
      tag.remove_prefix(1);
    }
  }
  if (tag.empty()) return control;
  control.kind = take(':') ? TimeControl::kPeriods : TimeControl::kUnknown;
  return control;
}

/// Lichess's classes, by the time for 40 moves.
constexpr std::string_view speed_of(const TimeControl& control) {
  if (control.kind == TimeControl::kUnknown) return {};
  const std::int64_t seconds = control.seconds + 40 * control.increment / 1000;
  if (control.kind == TimeControl::kCorrespondence || seconds >= 21'600) return "correspondence"sv;
  return seconds < 30     ? "ultrabullet"sv
         : seconds < 180  ? "bullet"sv
         : seconds < 480  ? "blitz"sv
         : seconds < 1500 ? "rapid"sv
                          : "classical"sv;
}

}  // namespace gridmate
