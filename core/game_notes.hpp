#pragma once

// What a file says of a game, besides its moves.

#include <cstdint>
#include <optional>

#include "core/labels.hpp"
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

  std::int64_t clock = kNone;  ///< in milliseconds
  std::int32_t centipawns = kNone;
  std::int32_t mate = kNone;

  bool operator==(const Annotation&) const = default;
};

enum class Variant : std::uint8_t { kStandard, kChess960, kUnsupported };

/// By the value of a Variant tag, which is empty if there is none.
constexpr Variant variant_named(std::string_view name) {
  const auto is = [name](std::string_view known) { return equal_ignoring_case(name, known); };
  if (name.empty() || is("Standard"sv) || is("normal"sv) || is("chess"sv) ||
      is("From Position"sv)) {
    return Variant::kStandard;
  }
  return is("Chess960"sv) || is("Chess 960"sv) || is("fischerandom"sv) || is("fischerrandom"sv)
             ? Variant::kChess960
             : Variant::kUnsupported;
}

}  // namespace gridmate
