#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/labels.hpp"

namespace gridmate::formats {

/// Reads the move that `text` starts with: standard or long algebraic, UCI, with figurines, or a
/// null move. Returns its end, or null if it is no move. A "\n" must follow somewhere.
const char* parse_move(const char* text, MoveToken& token);

/// Whether a text does, with or without a number.
bool starts_with_move(std::string_view text);

/// Plays as many of the tokens as are legal moves, and returns their number.
std::size_t play_tokens(Position& position, std::span<const MoveToken> tokens);

/// A legal move or kNullMove in standard algebraic notation.
std::string to_san(const Position& position, Move move);

}  // namespace gridmate::formats
