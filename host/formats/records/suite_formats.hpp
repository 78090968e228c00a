#pragma once

// Perft suites that are neither EPD nor a table under a header. Their records become EPD's.

#include "host/formats/records/record_format.hpp"

namespace gridmate::formats {

/// Null unless the text starts with a position whose counts stand in the lines below it, or, for
/// those who count, after it as bare numbers.
std::unique_ptr<RecordFormat> recognise_suite(std::string_view text, const ReadOptions& options);

}  // namespace gridmate::formats
