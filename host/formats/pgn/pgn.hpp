#pragma once

// Finding, reading and writing games.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include "core/plain/cells.hpp"
#include "host/formats/records/records.hpp"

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

/// Adds the game in a row whose cells lie in the batch's text, or else its error.
void parse_game_in_row(plain::CellRow row, std::uint32_t line, const ReadOptions& options,
                       RecordBatch& batch);

/// Gives a game the error that its replay ran into, naming the move as it is written.
void report_fault(const RecordBatch& batch, const Replay& replay, Record& record);

/// A record as PGN, with its last line end: a game's own text if that is valid, and else the
/// standard's export format. A row of a table gets the tags that its other cells stand for, and the
/// `shown` ones, which are the first of the batch's. A bad game keeps its text, with its brackets
/// closed. Empty for a game that was too long, and a row that could not be read.
std::string to_pgn(const RecordBatch& batch, std::size_t record, const Position* position,
                   std::span<const std::string> shown);

/// What that gives for a text that is one plain game.
std::string plain_pgn(std::string_view text);

}  // namespace gridmate::formats
