#pragma once

// Whether a side can mate by any series of legal moves (FIDE 5.2.2 and 6.9). The draws by
// repetition and by the clock play no part in it.

#include <array>
#include <string>

#include "core/findings.hpp"
#include "core/position.hpp"
#include "core/winnability/search.hpp"

namespace gridmate::winnability {

struct Winnability {
  Finding white;
  Finding black;

  const Finding& of(Color color) const { return color == Color::kWhite ? white : black; }
  Verdicts verdicts() const { return {white.verdict, black.verdict}; }
};

/// With the helpmates of White and Black as a row shows them.
struct Decision : Winnability {
  std::array<std::string, 2> helpmates;
};

/// The quick proofs, and then, for each side that is still undecided, a search of up to `budget`
/// positions if that is not 0.
Winnability decide(
    const Position& position, std::uint32_t budget, const Pulse& pulse = [] {});

}  // namespace gridmate::winnability
