#pragma once

#include "host/formats/records/record_format.hpp"

namespace gridmate::formats {

/// A game a line: a table of one column, without a header.
std::unique_ptr<RecordFormat> make_game_lines_format(const ReadOptions& options);

}  // namespace gridmate::formats
