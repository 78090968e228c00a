#pragma once

#include <cstddef>
#include <cstdint>

namespace gridmate::plain {

/// The formats that have a plain grammar.
enum class Kind : std::uint8_t { kPgn, kEpd, kTable };

/// Of a user's text in a row that a device spells. That bounds the size of the rows.
inline constexpr std::size_t kLongestText = 255;

}  // namespace gridmate::plain
