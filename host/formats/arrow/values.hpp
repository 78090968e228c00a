#pragma once

// The values of Arrow arrays: in blocks of rows, and as text.

#include <arrow/c/abi.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "host/formats/arrow/table.hpp"
#include "host/system/byte_buffer.hpp"

namespace gridmate::formats {

/// The rows of a struct array, in these of its children.
inline ArrowBlock block_of(std::shared_ptr<const void> owner, const ArrowArray& rows,
                           const ArrowSchema& type, std::span<const int> children) {
  ArrowBlock block{std::move(owner), {}, {}, rows.offset, rows.length};
  for (const int child : children) {
    block.columns.push_back(rows.children[child]);
    block.types.push_back(type.children[child]);
  }
  return block;
}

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
