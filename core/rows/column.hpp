#pragma once

#include <cstdint>

namespace gridmate {

/// What a column holds.
enum class Type : std::uint8_t {
  kBool,
  kInt,    ///< signed, 64 bits
  kUint,   ///< unsigned, 64 bits
  kReal,   ///< a finite double
  kText,   ///< valid UTF-8
  kCount,  ///< up to 128 bits, held as its digits: bare in CSV, a string in JSON and Parquet
  kList,   ///< of numbers below 2^15, held as their digits with spaces between, as CSV shows them
};

constexpr bool holds_characters(Type type) { return type >= Type::kText; }

/// A column in Apache Arrow's layout, which someone else owns. Bitmaps are in whole words.
struct ColumnView {
  const std::uint64_t* validity = nullptr;
  const std::int32_t* offsets = nullptr;  ///< only for characters
  const char* values = nullptr;           ///< characters, eight bytes a number, or a bitmap
};

}  // namespace gridmate
