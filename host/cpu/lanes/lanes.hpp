#pragma once

#include <cstddef>
#include <cstdint>

#include "core/board/position.hpp"

namespace gridmate::cpu {

/// Boards in a vector. Eight, with AVX-512, lose more in clock speed than they gain.
inline constexpr std::size_t kLanes = 4;

/// A move for move_piece(), on one of an array of boards.
struct SharpMove {
  std::uint16_t board;
  Move move;
};

/// Counts the replies to `size` moves, rounded up to a multiple of kLanes. Its file is built for
/// AVX2, so it must use only force-inlined code, of which the linker can keep no copy.
void count_replies_avx2(const Board* boards, const SharpMove* moves, std::size_t size,
                        std::uint64_t* counts);

/// play() for each of `size` moves. It reads and writes up to a multiple of kLanes.
void play_all_avx2(const Board& board, const Move* moves, std::size_t size, Board* children);

/// Counts the moves of kLanes positions. Returns a bit for each that is in check.
unsigned count_moves_avx2(const Position* positions, std::uint64_t* counts);

}  // namespace gridmate::cpu
