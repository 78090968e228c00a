#pragma once

// The values of Arrow arrays, as text.

#include <arrow/c/abi.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "host/system/byte_buffer.hpp"

namespace gridmate::formats {

/// Gives a value where it lies, or nothing for a null.
using ViewValue = std::function<std::optional<std::string_view>(const ArrowArray&, std::int64_t)>;

/// Appends a value, or says false for a null.
using WriteValue = std::function<bool(const ArrowArray&, std::int64_t, ByteBuffer&)>;

/// Empty unless the type is strings or bytes, in any layout, or a dictionary of those.
ViewValue viewer_for(const ArrowSchema& type);

/// Also for numbers, decimals, dates and times, and for lists, whose items it joins with spaces.
/// Empty for other types.
WriteValue writer_for(const ArrowSchema& type);

/// For lists of whole numbers: eight bytes for each, which are `none` for a null. Else empty.
WriteValue numbers_writer_for(const ArrowSchema& type, std::int64_t none);

using Metadata = std::map<std::string, std::string, std::less<>>;
Metadata metadata_of(const ArrowSchema& schema);

/// About how many bytes a writer of that type will append.
using MeasureValue = std::function<std::size_t(const ArrowArray&, std::int64_t)>;
MeasureValue measurer_for(const ArrowSchema& type);

}  // namespace gridmate::formats
