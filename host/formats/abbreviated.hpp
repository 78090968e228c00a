#pragma once

#include <string>

namespace gridmate::formats {

/// "950", "12.3 k" or "4.56 G".
std::string abbreviated(double number);

}  // namespace gridmate::formats
