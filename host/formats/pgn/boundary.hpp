#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace gridmate::formats {

/// Whether a text starts like `[Event "`.
bool starts_with_tag(std::string_view text);

/// Whether a text starts like `1. e4`.
bool starts_with_first_move(std::string_view text);

/// The start of the first line after `from` that opens a game whatever went wrong before it, or
/// the end of `text`. No comment or variation reaches past it, so a broken game cannot swallow
/// the next. It is either a tag after movetext, or move 1 in a game that has had one.
/// `lines` grows by the line ends on the way.
std::size_t next_game_boundary(std::string_view text, std::size_t from, std::uint32_t& lines);

}  // namespace gridmate::formats
