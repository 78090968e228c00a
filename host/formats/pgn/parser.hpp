#pragma once

#include "core/plain/cells.hpp"
#include "host/formats/records/records.hpp"

namespace gridmate::formats {

/// Adds the game in a row whose cells lie in the batch's text, or else its error.
void parse_game_in_row(plain::CellRow row, std::uint32_t line, const ReadOptions& options,
                       RecordBatch& batch);

/// Gives a game the error that its replay ran into, naming the move as it is written.
void report_fault(const RecordBatch& batch, const Replay& replay, Record& record);

}  // namespace gridmate::formats
