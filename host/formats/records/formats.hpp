#pragma once

// Each of these looks at a sample of text, and says if it is of its format.

#include <memory>
#include <optional>
#include <string_view>
#include "host/formats/records/record_format.hpp"

namespace gridmate::formats {

// Perft suites that are neither EPD nor a table under a header. Their records become EPD's.

/// Null unless the text starts with a position whose counts stand in the lines below it, or, for
/// those who count, after it as bare numbers.
std::unique_ptr<RecordFormat> recognise_suite(std::string_view text, const ReadOptions& options);

/// Whether a text has several lines of moves, and nothing else that tells its games apart. A
/// column of single moves is one game.
enum class GameALine : std::uint8_t { kNo, kLikely, kYes };
GameALine has_a_game_a_line(std::string_view text);

/// Whether one of its lines is a FEN followed by `moves`, and none has operations.
bool has_fens_with_moves(std::string_view text);

/// A game a line: a table of one column, without a header. A line may start with its position.
std::unique_ptr<RecordFormat> make_game_lines_format(const ReadOptions& options);

// Tables in JSON: an object a line, objects over several lines, or an array of them.

/// Whether a text starts with an object, or an array of them.
bool resembles_json(std::string_view text);

/// `sample` starts where resembles_json() holds.
Recognition recognise_json(std::string_view sample, const ReadOptions& options);

}  // namespace gridmate::formats
