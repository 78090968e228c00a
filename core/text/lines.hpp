#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace gridmate {

/// Turns each "\r" that ends a line by itself into "\n". One at the very end counts as such.
void normalise_line_ends(std::span<char> text);

std::size_t count_lines(std::string_view text);

}  // namespace gridmate
