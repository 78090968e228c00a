#pragma once

// What a game's tags say of its players and its clock.

#include <optional>

#include "core/rules/game_notes.hpp"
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

/// 0 for "?", "-" and the like. A data frame writes "1500.0", Lichess's studies "1500?", and a
/// spreadsheet "1,500" or "1.500".
constexpr std::uint32_t rating_in(std::string_view tag) {
  tag = trim(tag);
  std::uint32_t rating = 0;
  if (!take_whole(tag, rating)) return 0;
  if (tag.empty() || equal(tag, ".0"sv) || equal(tag, "?"sv)) return rating;
  if (rating == 0 || rating > 9 || tag.size() < 4) return 0;
  const std::string_view mark(tag.data(), tag.size() - 3);
  const auto is_one_of = [mark](auto... marks) { return (equal(mark, marks) || ...); };
  tag.remove_prefix(mark.size());
  std::uint32_t rest = 0;
  const bool is_grouped = is_one_of(","sv, "."sv, " "sv, "'"sv, "\u00a0"sv, "\u202f"sv);
  return is_grouped && take_whole(tag, rest) && tag.empty() ? 1000 * rating + rest : 0;
}

struct TimeControl {
  enum Kind : std::uint8_t { kUnknown, kOnePeriod, kPeriods, kCorrespondence };

  Kind kind = kUnknown;
  std::uint32_t seconds = 0;   ///< of the first period
  std::int64_t increment = 0;  ///< in milliseconds

  constexpr bool has_clock() const { return kind == kOnePeriod || kind == kPeriods; }
  constexpr std::int64_t start() const { return std::int64_t{1000} * seconds; }

  /// Broadcasts write "90+30" for ninety minutes, where the standard counts seconds.
  constexpr bool may_be_in_minutes() const { return has_clock() && seconds > 0 && seconds <= 180; }
  constexpr TimeControl in_minutes() const { return {kind, 60 * seconds, increment}; }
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

/// Lichess's classes.
enum class Speed : std::uint8_t {
  kUltraBullet,
  kBullet,
  kBlitz,
  kRapid,
  kClassical,
  kCorrespondence,
  kUnknown
};

constexpr std::string_view name_of(Speed speed) {
  switch (speed) {
    case Speed::kUltraBullet: return "ultrabullet"sv;
    case Speed::kBullet: return "bullet"sv;
    case Speed::kBlitz: return "blitz"sv;
    case Speed::kRapid: return "rapid"sv;
    case Speed::kClassical: return "classical"sv;
    case Speed::kCorrespondence: return "correspondence"sv;
    case Speed::kUnknown: break;
  }
  return {};
}

/// By the time for 40 moves.
constexpr Speed speed_of(const TimeControl& control) {
  using enum Speed;
  if (control.kind == TimeControl::kUnknown) return kUnknown;
  const std::int64_t seconds = control.seconds + 40 * control.increment / 1000;
  if (control.kind == TimeControl::kCorrespondence || seconds >= 21'600) return kCorrespondence;
  return seconds < 30     ? kUltraBullet
         : seconds < 180  ? kBullet
         : seconds < 480  ? kBlitz
         : seconds < 1500 ? kRapid
                          : kClassical;
}

// A `Game` has replay().plies, and annotation(ply) for each of those.

/// The control that a game was played at: in minutes, if its first clock fits only that.
template <class Game>
GM_INLINE TimeControl as_played(const TimeControl& stated, const Game& game) {
  constexpr std::uint32_t kOpeningPlies = 16;  // a broadcast may lack the first clocks
  constexpr std::int64_t kMinute = 60'000;
  if (!stated.may_be_in_minutes()) return stated;
  const TimeControl longer = stated.in_minutes();
  for (std::uint32_t ply = 0; ply < game.replay().plies && ply < kOpeningPlies; ++ply) {
    const std::int64_t clock = game.annotation(ply).clock;
    if (clock == Annotation::kNone) continue;
    const std::int64_t gained = (ply / 2 + 2) * stated.increment;
    const bool fits = clock > longer.start() / 3 && clock <= longer.start() + gained + kMinute;
    return fits && clock > 2 * (stated.start() + gained) ? longer : stated;
  }
  return stated;
}

/// Whether the player who moves at `ply` has gone berserk on Lichess, which halves the time and
/// drops the increment. No clock runs there before a first move, so both show how they began.
template <class Game>
GM_INLINE bool is_berserk(const TimeControl& control, const Game& game, std::uint32_t ply) {
  const auto is_half = [&](std::int64_t clock) {
    const std::int64_t off = 2 * clock - control.start();
    return off >= -1000 && off <= 1000;  // clocks are in whole seconds
  };
  const std::uint32_t other = 1 - ply % 2;
  const std::int64_t others =
      other < game.replay().plies ? game.annotation(other).clock : control.start();
  return control.kind == TimeControl::kOnePeriod && control.seconds >= 15 &&
         is_half(game.annotation(ply % 2).clock) && (others == control.start() || is_half(others));
}

/// The mover's clock when the turn began. These two give milliseconds, or Annotation::kNone.
template <class Game>
GM_INLINE std::int64_t clock_before(const TimeControl& control, const Game& game,
                                    std::uint32_t ply) {
  if (ply >= 2) return game.annotation(ply - 2).clock;
  if (is_berserk(control, game, ply)) return game.annotation(ply).clock;
  return control.has_clock() ? control.start() : Annotation::kNone;
}

template <class Game>
GM_INLINE std::int64_t time_spent(const TimeControl& control, const Game& game, std::uint32_t ply) {
  const Annotation& notes = game.annotation(ply);
  if (notes.elapsed != Annotation::kNone) return notes.elapsed;
  const std::int64_t before = clock_before(control, game, ply);
  if (control.kind != TimeControl::kOnePeriod || before == Annotation::kNone ||
      notes.clock == Annotation::kNone)
    return Annotation::kNone;
  if (ply < 2 && notes.clock == before) return 0;
  const std::int64_t spent =
      before + (is_berserk(control, game, ply) ? 0 : control.increment) - notes.clock;
  return ply < 2 && spent < 0 ? Annotation::kNone : spent;  // then the clock began elsewhere
}

}  // namespace gridmate
