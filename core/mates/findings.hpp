#pragma once

// What searches and tables answer: plain data, shared by all backends.

#include <cstdint>

#include "core/board/move.hpp"

namespace gridmate {

/// The most moves that a search for a forced mate may look ahead.
inline constexpr int kMaxMateMoves = 5;

struct ForcedMate {
  int moves = 0;          ///< 0 if there is none within the limit
  Move move = kNullMove;  ///< of several that are equally fast, the one of the lowest precedence()

  bool operator==(const ForcedMate&) const = default;
};

/// Orders moves by origin, then target, then promotion.
GM_INLINE constexpr unsigned precedence(Move move) {
  return static_cast<unsigned>(move.from() << 9 | move.to() << 3) |
         static_cast<unsigned>(move.promotion());
}

/// The value of a position for its mover, as if the halfmove clock were 0. A cursed win and a
/// blessed loss are drawn by the fifty-move rule.
enum class Wdl : std::uint8_t { kLoss, kBlessedLoss, kDraw, kCursedWin, kWin, kUnknown };

inline constexpr int kMostTablebaseMen = 7;

/// Whether some Syzygy table could hold it.
GM_INLINE bool may_be_in_tablebase(const Board& board) {
  return popcount(board.occupied()) <= kMostTablebaseMen && !board.castling_rooks();
}

/// What a glance at a board says of one side's chances of ever giving mate.
enum class MatingChance : std::uint8_t {
  kHopeless,  ///< proved: it cannot
  kHasMated,
  kDoubtful,  ///< moves are scarce or the pawns look locked, so a proof may be near
  kOpen,      ///< no cheap proof is likely
};

struct Screening {
  MatingChance mover;
  MatingChance waiter;

  bool operator==(const Screening&) const = default;
};

/// Play counts as free where a board and the next both have this many legal moves. A check
/// that can be met without a capture excuses the first of them.
inline constexpr int kFreeMoves = 3;

/// With this many pairs of pawns head to head, even knights, rooks and queens may be shut in.
inline constexpr int kRamsOfAWall = 4;

}  // namespace gridmate
