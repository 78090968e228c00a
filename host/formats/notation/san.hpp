#pragma once

#include <cstddef>

#include "core/labels.hpp"

namespace gridmate::formats {

/// Reads the move that `text` starts with: standard or long algebraic, UCI, with figurines, or a
/// null move. Returns its end, or null if it is no move. A "\n" must follow somewhere.
const char* parse_move(const char* text, MoveToken& token);

/// As in "Qa1xh8#".
inline constexpr std::size_t kMaxSanLength = 7;

/// Writes a legal move or kNullMove in standard algebraic notation, and returns the end.
char* write_san(char* out, const Position& position, Move move);

}  // namespace gridmate::formats
