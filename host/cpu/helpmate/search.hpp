#pragma once

// The search for a helpmate: any series of legal moves that ends in mate.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>
#include "core/board/position.hpp"
#include "core/winnability/verdict.hpp"

namespace gridmate::winnability {

/// Called many times a second during a search. It may throw to stop it.
using Pulse = std::function<void()>;

/// The most that a search holds for each position of its budget, while its arrays grow.
inline constexpr std::size_t kSearchBytesPerPosition = 96;

/// Visits the positions that can follow from `root`, the most promising first, until `winner` gives
/// mate, none is left, or it holds `budget` of them. It goes no further from a position in which
/// the material or a static proof rules out a mate.
Finding search_helpmate(
    const Board& root, Side winner, std::uint32_t budget, const Pulse& pulse = [] {});

// Whether a side can mate by any series of legal moves (FIDE 5.2.2 and 6.9). The draws by
// repetition and by the clock play no part in it.

/// The quick proofs, and then, for each side that is still undecided, a search of up to `budget`
/// positions if that is not 0.
Winnability decide(
    const Position& position, std::uint32_t budget, const Pulse& pulse = [] {});

}  // namespace gridmate::winnability
