#pragma once

#include <string_view>

#include "core/error.hpp"
#include "host/formats/notation/fen.hpp"

namespace gridmate::test {

/// The position of a FEN that the test knows to be valid.
inline Position position_of(std::string_view fen) {
  const formats::ParsedFen parsed = formats::parse_fen(fen);
  if (!parsed.errors.empty()) throw Failure(parsed.errors[0]);
  return parsed.position;
}

}  // namespace gridmate::test
