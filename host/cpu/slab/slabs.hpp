#pragma once

// The slab counters of host/cpu/slab/, for the files that are built for one instruction set each.

#include <cstddef>
#include <cstdint>

#include "core/board/move.hpp"
#include "core/perft/options.hpp"

namespace gridmate::cpu {

/// Each function counts two plies below up to slab::kBoards boards. It returns false, having
/// counted nothing, if they have so little in common that one at a time would be quicker.
struct SlabCounters {
  bool (*two_plies)(const Board* boards, std::size_t size, std::uint64_t* counts);
  bool (*classify)(const Board* boards, std::size_t size, Statistics<std::uint64_t>* counts);
};

/// For the few boards that a slab cannot classify. It is not built for any one instruction set.
Statistics<std::uint64_t> classify_replies(const Board& board, Move move);

extern const SlabCounters kPortableSlabs;
extern const SlabCounters kAvx2Slabs;
extern const SlabCounters kAvx512Slabs;

}  // namespace gridmate::cpu
