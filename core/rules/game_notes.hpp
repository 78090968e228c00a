#pragma once

// What a file says of a game, besides its moves.

#include <cstdint>
#include <optional>

#include "core/rules/labels.hpp"
#include "core/text/ascii.hpp"

namespace gridmate {

/// How a game ended, by its file's account.
struct Statement {
  std::optional<Result> tag_result;
  std::optional<Result> movetext_result;
  std::string_view termination;  ///< the tag

  constexpr std::optional<Result> declared() const {
    const bool tag_decides = tag_result && tag_result != Result::kUndecided;
    return tag_decides || !movetext_result ? tag_result : movetext_result;
  }

  bool operator==(const Statement&) const = default;
};

/// What the comments after a move say.
struct Annotation {
  static constexpr std::int32_t kNone = INT32_MIN;

  std::int64_t clock = kNone;    ///< in milliseconds
  std::int64_t elapsed = kNone;  ///< likewise, the time that the move took
  std::int32_t centipawns = kNone;
  std::int32_t mate = kNone;

  bool operator==(const Annotation&) const = default;
};

enum class Variant : std::uint8_t { kStandard, kChess960, kUnsupported };

/// By the value of a Variant tag, which is empty if there is none. PGN has "?" for an unknown
/// value, and "-" for one that does not apply.
GM_SHARED Variant variant_named(std::string_view name) {
  const bool is_unstated = name.empty() || equal(name, "?"sv) || equal(name, "-"sv);
  if (is_unstated || is_among(name,
                              "standard fromposition normal chess standardchess classic classical "
                              "classicalchess orthodox regular odds oddschess bullet blitz rapid "
                              "lightning untimed "sv)) {
    return Variant::kStandard;
  }
  return is_among(
             name,
             "chess960 960 fischerandom fischerrandom fischerandomchess fischerrandomchess "
             "fischer frc dfrc doublefischerrandom wildfr chess9lx freestyle freestylechess "sv)
             ? Variant::kChess960
             : Variant::kUnsupported;
}

/// In a table of positions, a column `variant` may as well name openings. So only the games that
/// share chess's FEN are unsupported there.
GM_SHARED Variant variant_of_position(std::string_view name) {
  if (const Variant variant = variant_named(name); variant != Variant::kUnsupported) return variant;
  return is_among(name,
                  "antichess atomic bughouse crazyhouse duck duckchess fogofwar giveaway horde "
                  "kingofthehill koth losers racingkings suicide threecheck 3check "sv)
             ? Variant::kUnsupported
             : Variant::kStandard;
}

}  // namespace gridmate
