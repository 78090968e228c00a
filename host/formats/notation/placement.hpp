#pragma once

// The first field of a FEN.

#include <string>
#include <string_view>

#include "core/board.hpp"
#include "core/diagnostic.hpp"

namespace gridmate::formats {

/// Says whether `field` has eight ranks of eight squares. `board` is seen from White.
bool parse_placement(std::string_view field, Board& board);

/// Why it has not. `text` is the field and all that follows it.
Diagnostic placement_error(std::string_view field, std::string_view text);

}  // namespace gridmate::formats
