#pragma once

// The plain scanner of core/plain/, on the widest vectors that the processor has.

#include <string_view>

#include "core/plain/cells.hpp"
#include "core/plain/fen.hpp"
#include "host/formats/records/records.hpp"

namespace gridmate::formats {

/// Removes the plain games from the front of `text`, a part of the batch's, and adds them to it.
void take_plain_games(std::string_view& text, const ReadOptions& options, RecordBatch& batch);

/// Adds the game in a row whose cells lie in the batch's text, if it is plain.
bool take_plain_row(plain::CellRow row, std::uint32_t line, const ReadOptions& options,
                    RecordBatch& batch);

/// Says whether `text` is a plain FEN or EPD record. It reads nothing beyond it.
bool scan_plain_position(std::string_view text, bool chess960, plain::PlainPosition& found);

}  // namespace gridmate::formats
