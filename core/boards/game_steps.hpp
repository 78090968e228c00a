#pragma once

// What can be done to a batch of games. Each step is a function of a game's number, which an engine
// calls for all of them at once.

#include <limits>

#include "core/array.hpp"
#include "core/boards/fault.hpp"
#include "core/boards/game.hpp"
#include "core/keys/move_lookup.hpp"
#include "core/rows/rules.hpp"

namespace gridmate {

/// In place of the number of a move.
inline constexpr int kNoMove = -1;

/// 1 if `player` has won, 0 or -1; NaN if the game has no such result.
GM_INLINE float score_of(Result result, Color player = Color::kWhite) {
  if (result == Result::kDraw) return 0;
  if (result != Result::kWhiteWins && result != Result::kBlackWins)
    return std::numeric_limits<float>::quiet_NaN();
  return (result == Result::kWhiteWins) == (player == Color::kWhite) ? 1 : -1;
}

/// Brings a caller's whole numbers to one type. If one is out of range, the call is refused.
struct ReadNumbers {
  const void* data;
  ElementType type;
  std::ptrdiff_t stride;
  std::int32_t lowest;
  std::int32_t highest;
  Fault::Kind fault;
  FaultSlot* faults;
  std::uint32_t call;
  std::int32_t* numbers;

  GM_INLINE void operator()(std::uint32_t place) const {
    const std::int64_t number = type.bits == 64   ? read<std::int64_t>(place)
                                : type.bits == 32 ? read<std::int32_t>(place)
                                : type.bits == 16 ? read<std::int16_t>(place)
                                                  : read<std::int8_t>(place);
    const bool fits = number >= lowest && number <= highest;
    numbers[place] = fits ? static_cast<std::int32_t>(number) : lowest;
    if (fits) return;
    faults->report({fault, place, number, highest});
    faults->refuse(call);
  }

 private:
  template <class Signed>
  GM_INLINE std::int64_t read(std::uint32_t place) const {
    const Signed number = static_cast<const Signed*>(data)[place * stride];
    if (number >= 0 || type.kind == ElementType::kInt) return number;
    return sizeof number == 8 ? INT64_MAX : static_cast<std::make_unsigned_t<Signed>>(number);
  }
};

// ProveDeaths must follow each of the next three.

struct StartGames {
  GameArrays games;
  const Position* starts;
  std::uint32_t start_count;  ///< they are taken in turn

  GM_INLINE void operator()(std::uint32_t game) const {
    const Position start = starts[game % start_count];
    games.courses[game] = {start, standing_of(start, 1)};
    games.restart(game);
  }
};

struct ResetGames {
  GameArrays games;
  const std::int32_t* mask;

  GM_INLINE void operator()(std::uint32_t game) const {
    if (mask[game] != 0) games.restart(game);
  }
};

struct PlayMoves {
  GameArrays games;
  MoveLookup lookup;
  const std::int32_t* indices;
  FaultSlot* faults;
  std::uint32_t call;

  GM_INLINE void operator()(std::uint32_t game) const {
    const int index = indices[game];
    if (index == kNoMove || faults->refused_call == call) return;
    const Move move = lookup.find(games.recents[game].now, index);
    if (move == kNullMove) return faults->report({Fault::kIllegalIndex, game, index});
    games.play_on(game, move);
  }
};

/// Few games await a proof, and one needs room, which the engine finds.
struct ProveDeaths {
  GameArrays games;

  GM_INLINE bool is_due(std::uint32_t game) const { return games.standings[game].awaits_proof; }

  GM_INLINE void operator()(std::uint32_t game, winnability::QuickProof& proof) const {
    Standing& standing = games.standings[game];
    standing.awaits_proof = false;
    if (quick_verdicts(games.recents[game].now, standing.screening, false, proof).dead())
      standing.outcome = Outcome::kDeadPosition;
  }
};

struct TakeGames {
  GameArrays from;
  const std::int32_t* indices;
  GameArrays to;

  GM_INLINE void operator()(std::uint32_t game) const {
    to.recents[game] = from.recents[indices[game]];
    to.courses[game] = from.courses[indices[game]];
    to.standings[game] = from.standings[indices[game]];
  }
};

/// Fills the one array that is not null.
struct TellOutcomes {
  GameArrays games;
  bool* ended = nullptr;
  std::int8_t* outcomes = nullptr;
  float* results = nullptr;

  GM_INLINE void operator()(std::uint32_t game) const {
    const Outcome outcome = games.standings[game].outcome;
    if (ended) ended[game] = outcome != Outcome::kOngoing;
    if (outcomes) outcomes[game] = static_cast<std::int8_t>(outcome);
    if (results) results[game] = score_of(result_of(outcome, games.recents[game].now.turn));
  }
};

namespace detail {

/// A sink that keeps the move that has `left` before it, and looks into no other set.
struct NthMove {
  int left;
  Move move = kNullMove;

  GM_INLINE void operator()(Move next) {
    if (left-- == 0) move = next;
  }

  template <MoveStyle Style>
  GM_INLINE void piece_moves(Square from, Bitboard targets) {
    if (!passes(popcount(targets)))
      MoveVisitor<NthMove>{*this, *this}.piece_moves<Style>(from, targets);
  }

  template <int Step>
  GM_INLINE void pawn_moves(Bitboard targets) {
    MoveCounter counter;
    counter.pawn_moves<Step>(targets);
    if (!passes(counter.count)) MoveVisitor<NthMove>{*this, *this}.pawn_moves<Step>(targets);
  }

  GM_INLINE void castling(Move next) { (*this)(next); }
  GM_INLINE void en_passant(Move next) { (*this)(next); }

  GM_INLINE bool passes(int count) {
    if (left >= 0 && left < count) return false;
    left -= count;
    return true;
  }
};

}  // namespace detail

struct DrawMoves {
  GameArrays games;
  MoveSpace space;
  std::uint64_t seed;
  std::int64_t* indices;

  GM_INLINE void operator()(std::uint32_t game) const {
    const Standing standing = games.standings[game];
    if (standing.outcome != Outcome::kOngoing) {
      indices[game] = kNoMove;
      return;
    }
    const Recent& recent = games.recents[game];
    const Position position = recent.now;
    detail::NthMove nth{
        static_cast<int>(draw_lot(seed, game, recent.ply) * standing.legal_moves / kLots)};
    generate_moves(position.board, nth);
    indices[game] = move_index(space, position, nth.move);
  }
};

/// A token of the kind kNull gets kNoMove.
struct NumberMoves {
  const Recent* recents;
  MoveSpace space;
  const MoveToken* tokens;
  FaultSlot* faults;
  std::int64_t* indices;

  GM_INLINE void operator()(std::uint32_t game) const {
    indices[game] = kNoMove;
    if (tokens[game].kind == MoveToken::kNull) return;
    const Position position = recents[game].now;
    const Resolution found = resolve(position, tokens[game]);
    if (found.fault != MoveFault::kNone) return faults->report({Fault::kIllegalName, game});
    indices[game] = move_index(space, position, found.move);
  }
};

/// The engine clears the masks first.
struct MarkMoves {
  const Recent* recents;
  MoveSpace space;
  bool* masks;

  GM_INLINE bool* mask_of(std::size_t game) const { return masks + game * size_of(space); }

  GM_INLINE void operator()(std::uint32_t game) const {
    const Position position = recents[game].now;
    bool* const mask = mask_of(game);
    const MoveSpace numbers = space;  // or each mark would have it read again
    for_each_move(position.board,
                  [&](Move move) { mask[move_index(numbers, position, move)] = true; });
  }
};

/// Each engine has its own way to spread plane_of() over memory.
template <PlaneKind Kind>
struct WritePlanes {
  const Recent* recents;
  std::uint32_t* words;
};

}  // namespace gridmate
