#pragma once

// What gridmate says on standard error. Any thread may call these, and with any bytes: a message
// becomes one line without control characters.

#include <cstdint>
#include <string>
#include <string_view>

#include "host/formats/abbreviated.hpp"

namespace gridmate::cli {

void print_line(std::string_view line);
void print_warning(std::string_view message);  ///< after "gridmate: warning: "
void print_error(std::string_view message);    ///< after "gridmate: "

/// "1,234,567" for "1234567".
std::string with_commas(std::string digits);

/// "1 game" or "1,234 games".
std::string counted(std::uint64_t count, std::string_view noun);

using formats::abbreviated;

/// "12 ms", "3.4 s", "5 min 06 s" or "2 h 07 min".
std::string duration_text(double seconds);

/// A bar that is `share` of `width` columns long, padded with spaces to that width.
std::string bar(double share, int width);

/// For the summary of a job whose text went to a GPU.
std::string declined_text(std::uint64_t count, std::string_view noun);

}  // namespace gridmate::cli
