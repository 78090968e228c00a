#pragma once

#include "host/formats/records/lines.hpp"
#include "host/formats/records/record_format.hpp"

namespace gridmate::formats {

/// For formats of a record a line: calls `parse(content, number)` for each line that holds one, and
/// counts the lines on in `number`. `batch` gets the error of one that is too long.
template <class Batch, class Parse>
void for_each_record_line(Batch& batch, std::uint32_t& number, std::string_view text, Parse parse) {
  for (; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (line.size() > kMaxRecordBytes) {
      batch.add_error(too_long_error(), number);
    } else if (const std::string_view content = content_of(line); !is_remark(content)) {
      parse(content, number);
    }
  }
}

}  // namespace gridmate::formats
