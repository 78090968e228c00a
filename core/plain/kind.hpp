#pragma once

#include <cstdint>

namespace gridmate::plain {

/// The formats that have a plain grammar.
enum class Kind : std::uint8_t { kPgn, kEpd, kTable };

}  // namespace gridmate::plain
