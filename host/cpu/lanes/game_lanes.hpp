#pragma once

// Several games, played side by side in the lanes of vector registers.

#include <array>
#include <cstdint>

#include "host/cpu/lanes/lane_play.hpp"

namespace gridmate::cpu {

inline constexpr std::size_t kGameLanes = 8;

/// One ply of each game.
struct alignas(64) LanePly {
  using Lanes = std::array<std::uint64_t, kGameLanes>;

  Planes<Lanes> board;  ///< en passant is marked after every double step
  Lanes clock;
  Lanes clocks_so_far;  ///< their bits, or'ed together
  Lanes origin;         ///< as in LanePlay
};

/// The bits of a MoveToken for each game. They lie apart from the plies, so that a game's can be
/// dealt out without a walk through the whole cache.
struct alignas(32) LaneTokens : std::array<std::uint32_t, kGameLanes> {};

struct LaneRun {
  alignas(64) LanePly::Lanes black_starts;  ///< 1 or 0
  LanePly* plies;
  const LaneTokens* tokens;
  unsigned live;  ///< a bit for each lane whose game goes on
  int ply;
  int end;
};

/// Plays on from `run.ply` until `run.end`, or until a live lane has a move that play_tokens() does
/// not take. Returns a bit for each of those; their entries in the last ply are still to be made.
unsigned play_on_avx512(LaneRun& run);
unsigned play_on_avx2(LaneRun& run);

/// Those two, for an `Isa` as play_tokens() wants it, with widened(words).
template <class Isa>
GM_INLINE unsigned play_on(LaneRun& run) {
  using Set = typename Isa::Set;
  constexpr std::size_t kWidth = sizeof(Set) / sizeof(Bitboard);
  unsigned stuck = 0;
  for (; stuck == 0 && run.ply < run.end; ++run.ply) {
    LanePly& now = run.plies[run.ply];
    LanePly& next = run.plies[run.ply + 1];
    for (std::size_t first = 0; first < kGameLanes; first += kWidth) {
      const auto at = [first](LanePly::Lanes& lanes) -> Set& {
        return reinterpret_cast<Set*>(&lanes)[first / kWidth];
      };
      const Set flip = -((at(run.black_starts) + run.ply) & 1) & 56;
      const LanePlay<Set> played =
          play_tokens<Isa, Set>({at(now.board.straight), at(now.board.diagonal),
                                 at(now.board.special), at(now.board.mover)},
                                Isa::widened(&run.tokens[run.ply][first]), flip);
      at(now.origin) = played.origin;
      at(next.board.straight) = Isa::mirror(played.board.straight);
      at(next.board.diagonal) = Isa::mirror(played.board.diagonal);
      at(next.board.special) = Isa::mirror(played.board.special);
      at(next.board.mover) = Isa::mirror(played.board.mover);
      at(next.clock) = (at(now.clock) + 1) & where_empty(played.progress);
      at(next.clocks_so_far) = at(now.clocks_so_far) | at(now.clock);
      stuck |= (Isa::lanes_with_any(played.origin) ^ ((1U << kWidth) - 1)) << first;
    }
    stuck &= run.live;
  }
  return stuck;
}

}  // namespace gridmate::cpu
