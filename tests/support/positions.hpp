#pragma once

#include <string>
#include <string_view>

#include "core/error.hpp"
#include "host/formats/notation/fen.hpp"

namespace gridmate::test {

inline const std::string kKings = "4k3/8/8/8/8/8/8/4K3 w - - 0 1";
inline const std::string kKiwipete =
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -";

/// The position of a FEN that the test knows to be valid.
inline Position position_of(std::string_view fen) {
  const formats::ParsedFen parsed = formats::parse_fen(fen);
  if (!parsed.errors.empty()) throw Failure(parsed.errors[0]);
  return parsed.position;
}

}  // namespace gridmate::test
