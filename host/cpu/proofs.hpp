#pragma once

// The quick proofs of winnability, on the calling thread.

#include <span>
#include <vector>

#include "core/findings.hpp"
#include "core/winnability/verdict.hpp"

namespace gridmate::cpu {

/// Fills those `slots` of `screenings` and `verdicts`. See needs_proof() for `each_side`.
void prove(std::span<const Position> positions, std::span<const std::uint32_t> slots,
           bool each_side, std::span<Screening> screenings,
           std::span<winnability::Verdicts> verdicts);

bool is_proved_dead(const Position& position);

/// Of a game whose moves are all legal.
std::vector<Position> positions_of(Position position, std::span<const MoveToken> moves);

}  // namespace gridmate::cpu
