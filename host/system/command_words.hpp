#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gridmate::system {

/// Splits at blanks. Quotes and backslashes work as in a shell; nothing else is special.
/// The path of a file that exists is one word, whatever it holds.
std::vector<std::string> split_command(std::string_view command);

/// The words as a shell would need them.
std::string shell_quoted(const std::vector<std::string>& words);

}  // namespace gridmate::system
