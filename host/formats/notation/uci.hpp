#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/position.hpp"

namespace gridmate::formats {

/// As in "e7e8q"; "0000" for kNullMove. Castling is "e1g1", or in Chess960 king takes rook.
std::string to_uci(const Position& position, Move move);

/// The legal move with this name. Standard castling may also be written as king takes rook.
std::optional<Move> parse_uci(const Position& position, std::string_view text);

/// Those of all legal moves, sorted.
std::vector<std::string> uci_names(const Position& position);

}  // namespace gridmate::formats
