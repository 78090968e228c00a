#pragma once

// A record's errors and warnings are text of the form "code: cause". The codes are stable.

#include <string>
#include <string_view>

namespace gridmate::formats {

inline constexpr std::string_view kWarningSeparator = "; ";

/// A piece of the input as a message shows it: in quotes, short, and without control characters.
std::string excerpt(std::string_view text);

inline void add_warning(std::string& warnings, std::string_view warning) {
  if (!warnings.empty()) warnings += kWarningSeparator;
  warnings += warning;
}

inline std::string_view code_of(std::string_view message) {
  return message.substr(0, message.find(':'));
}

}  // namespace gridmate::formats
