#pragma once

// Tables in JSON: an object a line, objects over several lines, or an array of them.

#include <memory>
#include <optional>
#include <string_view>

#include "host/formats/records/record_format.hpp"

namespace gridmate::formats {

/// Whether a text starts with an object, or an array of them.
bool resembles_json(std::string_view text);

/// `sample` starts where resembles_json() holds.
Recognition recognise_json(std::string_view sample, const ReadOptions& options);

}  // namespace gridmate::formats
