#pragma once

#include <span>
#include <string>

#include "host/formats/records/records.hpp"

namespace gridmate::formats {

/// A record as PGN, with its last line end: a game's own text if that is valid, and else the
/// standard's export format. A row of a table gets the tags that its other cells stand for, and the
/// `shown` ones, which are the first of the batch's. A bad game keeps its text, with its brackets
/// closed. Empty for a game that was too long, and a row that could not be read.
std::string to_pgn(const RecordBatch& batch, std::size_t record, const Position* position,
                   std::span<const std::string> shown);

/// What that gives for a text that is one plain game.
std::string plain_pgn(std::string_view text);

}  // namespace gridmate::formats
