#pragma once

#include <cstdint>
#include <span>

#include "core/board.hpp"

namespace gridmate::cpu {

/// Sets `counts[i]` to perft(2) of `boards[i]`.
void count_two_plies(std::span<const Board> boards, std::span<std::uint64_t> counts);

}  // namespace gridmate::cpu
