#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/winnability/verdict.hpp"

namespace gridmate::winnability {

struct Finding {
  Verdict verdict = Verdict::kUnknown;
  std::vector<Move> helpmate;  ///< with kCanMate; each move in the squares of its own board

  bool operator==(const Finding&) const = default;
};

/// Called many times a second during a search. It may throw to stop it.
using Pulse = std::function<void()>;

/// The most that a search holds for each position of its budget, while its arrays grow.
inline constexpr std::size_t kSearchBytesPerPosition = 96;

/// Visits the positions that can follow from `root`, the most promising first, until `winner` gives
/// mate, none is left, or it holds `budget` of them. It goes no further from a position in which
/// the material or a static proof rules out a mate.
Finding search_helpmate(
    const Board& root, Side winner, std::uint32_t budget, const Pulse& pulse = [] {});

}  // namespace gridmate::winnability
