#pragma once

#include <span>
#include <string>
#include <string_view>
#include "core/board/board.hpp"
#include "core/board/position.hpp"
#include "core/diagnostic.hpp"

namespace gridmate::formats {

inline constexpr unsigned kMaxHalfmoveClock = 30'000;
inline constexpr unsigned kMaxFullmoveNumber = 1'000'000'000;

struct ParsedFen {
  Position position;   ///< only if there is no error
  Diagnostics errors;  ///< one at most
  Diagnostics warnings;
  std::string_view operations;  ///< what follows the position in the text: see core/text/epd.hpp
  bool needs_chess960 = false;  ///< it has lost a castling right that it would keep as Chess960
};

/// Reads a FEN or an EPD line, as typed or pasted. Rook-file castling letters imply `chess960`.
/// Where `moves` follow, as in UCI, it gives the position after them.
ParsedFen parse_fen(std::string_view text, bool chess960 = false);

/// The same for the root of a count. KQkq that only Chess960 can mean is read so, as engines do.
ParsedFen parse_root(std::string_view text, bool chess960);

/// The two halves of "position fen FEN moves e2e4 e7e5".
struct StartAndMoves {
  std::string_view start;
  std::string_view moves;       ///< without data() if the word "moves" is not there
  std::string_view operations;  ///< from a ";" after the moves on
};

/// "startpos" becomes the FEN that it stands for.
StartAndMoves split_at_moves(std::string_view text);

/// Plays moves that are given in UCI notation. Returns the error of the first that is not legal.
Diagnostics play_moves(std::span<const std::string> moves, Position& position);

/// Whether a text starts with something meant as a position, right or wrong.
bool resembles_fen(std::string_view text);

/// All six fields, so that they read back as the same position.
std::string to_fen(const Position& position);

// The first field of a FEN.

/// Says whether `field` has eight ranks of eight squares. `board` is seen from White.
bool parse_placement(std::string_view field, Board& board);

/// Why it has not. `text` is the field and all that follows it.
Diagnostic placement_error(std::string_view field, std::string_view text);

}  // namespace gridmate::formats
