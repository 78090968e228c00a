#pragma once

#include <string>
#include <string_view>

namespace gridmate::formats {

/// A piece of the input as a message shows it: in quotes, short, and without control characters.
std::string excerpt(std::string_view text);

}  // namespace gridmate::formats
