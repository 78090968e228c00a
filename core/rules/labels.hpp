#pragma once

// What a LabelEngine is given and what it answers: plain data, shared by all backends.

#include <cstdint>
#include <span>
#include <vector>

#include "core/board/position.hpp"

namespace gridmate {

/// Where several hold, the first one counts.
enum class Outcome : std::uint8_t {
  kCheckmate,
  kStalemate,
  kInsufficientMaterial,
  kDeadPosition,  ///< needs a proof, so no LabelEngine gives it
  kSeventyFiveMoves,
  kFivefoldRepetition,
  kOngoing,
};

inline constexpr int kOutcomeCount = static_cast<int>(Outcome::kOngoing) + 1;

/// Only an arbiter gives the last two, in which one player gets half a point and the other none.
enum class Result : std::uint8_t {
  kUndecided,
  kWhiteWins,
  kBlackWins,
  kDraw,
  kHalfToWhite,
  kHalfToBlack,
};

struct Labels {
  std::uint16_t legal_moves = 0;
  Outcome outcome = Outcome::kOngoing;
  Result result = Result::kUndecided;
  bool in_check = false;
  bool threefold = false;
  bool fifty_moves = false;

  bool operator==(const Labels&) const = default;
};

/// A move as it is written, before a board has given it a meaning. Squares are as White sees them.
/// play_tokens() reads its bits, which compilers lay out from the lowest up.
struct alignas(4) MoveToken {
  enum Kind : std::uint8_t { kOrdinary, kKingside, kQueenside, kNull };
  static constexpr int kAny = 8;

  Kind kind : 2 = kOrdinary;
  std::uint8_t to : 6 = 0;
  std::uint8_t from_file : 4 = kAny;
  std::uint8_t from_rank : 4 = kAny;
  Piece piece = Piece::kNone;  ///< may be kNone if the whole origin is given, as in "g1f3"
  Piece promotion = Piece::kNone;

  bool operator==(const MoveToken&) const = default;
};

static_assert(sizeof(MoveToken) == 4);

/// The longest game that the rules allow has about 17,700 plies.
inline constexpr std::uint32_t kMaxPlies = 30'000;

/// Games, with their moves end to end.
struct Games {
  std::vector<Position> starts;
  std::vector<MoveToken> tokens;
  std::vector<std::uint32_t> offsets{0};  ///< where each game's tokens begin, and the last ones end

  std::size_t size() const { return starts.size(); }
  std::uint32_t length(std::size_t game) const { return offsets[game + 1] - offsets[game]; }
  std::span<const MoveToken> moves(std::size_t game) const {
    return {tokens.data() + offsets[game], length(game)};
  }

  /// A game has one position more than it has moves. Counted over all games, its first is this one.
  std::size_t first_ply(std::size_t game) const { return offsets[game] + game; }

  /// Makes a game of the tokens that were added since the last one.
  void finish_game(const Position& start) {
    starts.push_back(start);
    offsets.push_back(static_cast<std::uint32_t>(tokens.size()));
  }
};

/// Why a token is no move.
enum class MoveFault : std::uint8_t { kNone, kIllegal, kAmbiguous };

/// What became of a game.
struct Replay {
  Position last;  ///< after a fault, the position in which the token failed
  Labels labels;  ///< of `last`
  std::uint16_t plies = 0;
  std::uint16_t ended_at = 0;  ///< the ply at which the rules first ended the game, if they did
  Outcome ended_by = Outcome::kOngoing;
  MoveFault fault = MoveFault::kNone;

  bool operator==(const Replay&) const = default;
};

/// Every position of some games, found through Games::first_ply(). A game's entries past its
/// Replay::plies mean nothing, and neither does the move at its last position.
struct Plies {
  std::vector<Position> positions;
  std::vector<Labels> labels;
  std::vector<Move> moves;  ///< the one played from each position

  void resize(std::size_t count) {
    positions.resize(count);
    labels.resize(count);
    moves.resize(count);
  }
};

}  // namespace gridmate
