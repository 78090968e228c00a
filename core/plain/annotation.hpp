#pragma once

#include "core/rules/game_notes.hpp"

namespace gridmate::plain {
namespace detail {

/// Reads an optional point and up to `places` digits, as that many decimal places.
GM_INLINE bool take_decimals(const char*& at, int places, std::uint32_t& decimals) {
  decimals = 0;
  if (!skip(at, '.')) return true;
  const char* const first = at;
  if (!take_digits(at, places, decimals)) return false;
  for (auto digits = at - first; digits < places; ++digits) decimals *= 10;
  return true;
}

/// As in "0:03:01.5". Only the rest of the game tells whether "1:29" has hours, so that is
/// declined.
GM_INLINE bool scan_time(const char* at, std::int64_t& milliseconds) {
  std::uint32_t seconds = 0;
  int parts = 0;
  do {
    std::uint32_t part = 0;
    if (++parts > 3 || !take_digits(at, 3, part)) return false;
    seconds = 60 * seconds + part;
  } while (skip(at, ':'));
  std::uint32_t thousandths = 0;
  if (!take_decimals(at, 3, thousandths)) return false;
  milliseconds = std::int64_t{1000} * seconds + thousandths;
  return *at == ']' && parts != 2;
}

/// As in "-0.25", "#3" or "0.17,20"; or in centipawns, with a depth: "25,18".
GM_INLINE bool scan_evaluation(const char* at, Annotation& annotation) {
  const bool mate = skip(at, '#');
  const int sign = *at == '-' ? -1 : 1;
  at += *at == '-' || *at == '+';
  std::uint32_t whole = 0;
  std::uint32_t hundredths = 0;
  if (!take_digits(at, 6, whole)) return false;
  const std::uint32_t unit = *at == ',' ? 1 : 100;
  if (!take_decimals(at, 2, hundredths)) return false;
  if (mate) {
    annotation.mate = sign * static_cast<std::int32_t>(whole);
  } else {
    annotation.centipawns = sign * static_cast<std::int32_t>(unit * whole + hundredths);
  }
  return *at == ']' || *at == ',';
}

}  // namespace detail

/// Reads one `[%clk]`, one `[%emt]` and one `[%eval]`, if a comment has them. A "}" follows the
/// comment.
template <class Target>
GM_INLINE bool scan_annotation(std::string_view comment, Annotation& annotation) {
  const char* const end = end_of(comment);
  const char* at = comment.data();
  enum Command : std::uint8_t { kClock = 1, kEvaluation = 2, kElapsed = 4 };
  for (int seen = 0; (at = Target::template find<'['>(at, end)) < end;) {
    const int command = skip(++at, "%clk"sv)  ? kClock
                        : skip(at, "%eval"sv) ? kEvaluation
                        : skip(at, "%emt"sv)  ? kElapsed
                                              : 0;
    if (command == 0) continue;
    if (!is_blank(*at) || (seen & command) != 0) return false;
    seen |= command;
    while (is_blank(*at)) ++at;
    if (command == kEvaluation
            ? !detail::scan_evaluation(at, annotation)
            : !detail::scan_time(at, command == kClock ? annotation.clock : annotation.elapsed)) {
      return false;
    }
  }
  return true;
}

}  // namespace gridmate::plain
