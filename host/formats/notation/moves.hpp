#pragma once

// Moves as SAN and UCI write them.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "core/board/position.hpp"
#include "core/rules/labels.hpp"

namespace gridmate::formats {

/// Reads the move that `text` starts with: standard or long algebraic, UCI, with figurines, or a
/// null move. Returns its end, or null if it is no move. A "\n" must follow somewhere.
const char* parse_move(const char* text, MoveToken& token);

/// Of a text that is one such move, and no more.
std::optional<MoveToken> token_of(std::string_view text);

/// Whether a text starts with one, with or without a number.
bool starts_with_move(std::string_view text);

/// Plays as many of the tokens as are legal moves, and returns their number.
std::size_t play_tokens(Position& position, std::span<const MoveToken> tokens);

/// A legal move or kNullMove in standard algebraic notation.
std::string to_san(const Position& position, Move move);

/// As in "e7e8q"; "0000" for kNullMove. Castling is "e1g1", or in Chess960 king takes rook.
std::string to_uci(const Position& position, Move move);

/// The legal move with this name. Standard castling may also be written as king takes rook.
std::optional<Move> parse_uci(const Position& position, std::string_view text);

/// Those of all legal moves, sorted.
std::vector<std::string> uci_names(const Position& position);

}  // namespace gridmate::formats
