#pragma once

#include <memory>

#include "host/cpu/slab/slabs.hpp"
#include "host/cpu/slab/two_plies.hpp"

namespace gridmate::cpu {

template <class Isa>
struct SlabWorkspace {
  slab::Slab<Isa> slab;
  slab::TwoPlies<Isa> counter{slab};

  static SlabWorkspace* of_this_thread() {
    thread_local const std::unique_ptr<SlabWorkspace> space = std::make_unique<SlabWorkspace>();
    return space.get();
  }
};

/// `Isa::kBoardsPerMove` boards, one at a time, take about as long as one move of a slab.
template <class Isa, class Result>
bool count_slab(const Board* boards, std::size_t size, Result* counts) {
  constexpr std::size_t kFewestMoves = 24;
  if (size < kFewestMoves * Isa::kBoardsPerMove) return false;
  SlabWorkspace<Isa>* const space = SlabWorkspace<Isa>::of_this_thread();
  space->slab.load(boards, size);

  const slab::Men<Bitboard>& men = space->slab.occupancy().template of<Side::kMover>();
  const int moves = 2 * popcount(men.pawns) + 4 * (popcount(men.knights) + popcount(men.diagonal) +
                                                   popcount(men.straight) + popcount(men.kings));
  // After each move, every square of the waiter's king is examined. A few cost little.
  constexpr int kCheapKings = 4;
  const int kings = popcount(space->slab.occupancy().template of<Side::kWaiter>().kings);
  const int cost = kings > kCheapKings ? moves * kings / kCheapKings : moves;
  if (size < cost * Isa::kBoardsPerMove) return false;
  space->counter.count(boards, size, counts);
  return true;
}

template <class Isa>
inline constexpr SlabCounters kSlabsFor{count_slab<Isa>, count_slab<Isa>};

}  // namespace gridmate::cpu
