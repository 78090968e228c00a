#pragma once

// The expressions of `where` and `reaches`, as they are written.

#include <string>
#include <string_view>
#include <vector>

#include "core/diagnostic.hpp"

namespace gridmate::jobs {

inline constexpr std::size_t kLongestExpression = 100'000;
inline constexpr int kDeepestParentheses = 12;

struct Expression {
  enum Kind : std::uint8_t {
    kNumber,
    kString,
    kKeyword,  ///< true, false or null
    kName,
    kFunction,  ///< its name, in lower case. Its argument is the next part of a chain
    kSign,      ///< an operator, in lower case: "<=", "and", "not", "is"
    kChain,     ///< operands with signs before or between them
  };

  Kind kind = kChain;
  std::string text;  ///< without quotes
  std::size_t offset = 0;
  std::vector<Expression> parts;
};

/// Throws if the text is no expression, or is past a limit.
Expression parse_expression(std::string_view text);

/// Says what is wrong at that byte of the text, in words that follow the name of an option.
[[noreturn]] void reject_expression(std::string_view text, std::size_t offset, const Phrase& cause);

}  // namespace gridmate::jobs
