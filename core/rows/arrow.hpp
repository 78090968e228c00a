#pragma once

#include <cstdint>

namespace gridmate {

/// A column in Apache Arrow's layout, which someone else owns. Bitmaps are in whole words.
struct ColumnView {
  const std::uint64_t* validity = nullptr;
  const std::int32_t* offsets = nullptr;  ///< only for characters
  const char* values = nullptr;           ///< characters, eight bytes a number, or a bitmap
};

}  // namespace gridmate
