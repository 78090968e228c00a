#pragma once

#include <cstdint>
#include <vector>

#include "core/board/move.hpp"

namespace gridmate::winnability {

/// Orders the search for a helpmate. It only guesses, and no verdict rests on it.
///
/// A board costs what seems left to do before the mate, plus more the more often its like has been
/// seen. The second part leads out of the dead ends of the first.
class Guide {
 public:
  /// `board` has the loser as its mover, and `targets` are where that king might be mated. `last`
  /// is the move that led there.
  unsigned cost(const Board& board, Bitboard targets, Move last, bool winner_to_move);

 private:
  /// Notes a sighting, and returns the logarithm of their number.
  unsigned familiarity(Bitboard feature, unsigned detail);

  std::vector<std::uint16_t> sightings_ = std::vector<std::uint16_t>(1 << 16);
};

}  // namespace gridmate::winnability
