#pragma once

// Numbers and commands as people read them.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gridmate::system {

/// "1,234,567" for "1234567".
std::string with_commas(std::string digits);
std::string with_commas(std::uint64_t number);

/// "1 game" or "1,234 games".
std::string counted(std::uint64_t count, std::string_view noun);

/// The one of `known`, which are some, that the fewest slips of the finger make `word` of.
std::string_view nearest(std::string_view word, std::span<const std::string_view> known);

/// "950", "12.3 k" or "4.56 G".
std::string abbreviated(double number);

/// "12 ms", "3.4 s", "5 min 06 s" or "2 h 07 min".
std::string duration_text(double seconds);

/// Splits at blanks. Quotes and backslashes work as in a shell; nothing else is special.
/// The path of a file that exists is one word, whatever it holds.
std::vector<std::string> split_command(std::string_view command);

/// The words as a shell would need them.
std::string shell_quoted(const std::vector<std::string>& words);

}  // namespace gridmate::system
