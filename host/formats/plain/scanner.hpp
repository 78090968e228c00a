#pragma once

// The plain scanner of core/plain/, on the widest vectors that the processor has.

#include <string_view>

#include "core/plain/fen.hpp"
#include "host/formats/records/records.hpp"

namespace gridmate::formats {

/// Removes the plain games from the front of `text`, a part of the batch's, and adds them to it.
void take_plain_games(std::string_view& text, const ReadOptions& options, RecordBatch& batch);

/// Says whether `text` is a plain FEN or EPD record. It reads nothing beyond it.
bool scan_plain_position(std::string_view text, bool chess960, plain::PlainPosition& found);

}  // namespace gridmate::formats
