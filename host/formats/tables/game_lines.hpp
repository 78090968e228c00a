#pragma once

#include "host/formats/records/record_format.hpp"

namespace gridmate::formats {

/// Whether a text has several lines of moves, and nothing else that tells its games apart. A
/// column of single moves is one game.
enum class GameALine : std::uint8_t { kNo, kLikely, kYes };
GameALine has_a_game_a_line(std::string_view text);

/// Whether one of its lines is a FEN followed by `moves`, and none has operations.
bool has_fens_with_moves(std::string_view text);

/// A game a line: a table of one column, without a header. A line may start with its position.
std::unique_ptr<RecordFormat> make_game_lines_format(const ReadOptions& options);

}  // namespace gridmate::formats
