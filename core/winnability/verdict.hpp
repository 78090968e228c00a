#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/rules/labels.hpp"

namespace gridmate::winnability {

enum class Verdict : std::uint8_t { kUnknown, kCannotMate, kCanMate };

struct Verdicts {
  Verdict white = Verdict::kUnknown;
  Verdict black = Verdict::kUnknown;

  GM_INLINE Verdict of(Color color) const { return color == Color::kWhite ? white : black; }
  GM_INLINE bool dead() const { return white == Verdict::kCannotMate && black == white; }
};

struct Finding {
  Verdict verdict = Verdict::kUnknown;
  std::vector<Move> helpmate;  ///< with kCanMate; each move in the squares of its own board

  bool operator==(const Finding&) const = default;
};

struct Winnability {
  Finding white;
  Finding black;

  const Finding& of(Color color) const { return color == Color::kWhite ? white : black; }
  Verdicts verdicts() const { return {white.verdict, black.verdict}; }
};

/// With the helpmates of White and Black as a row shows them.
struct Decision : Winnability {
  std::array<std::string, 2> helpmates;
};

/// The labels of a position in which neither side can mate.
GM_INLINE void mark_dead(Labels& labels) {
  if (labels.outcome > Outcome::kDeadPosition) labels.outcome = Outcome::kDeadPosition;
  labels.result = Result::kDraw;
}

/// A game was over at a dead position, unless the rules had ended it before.
GM_INLINE void note_death(Replay& replay, std::uint16_t ply) {
  if (replay.ended_by != Outcome::kOngoing && replay.ended_at <= ply) return;
  replay.ended_at = ply;
  replay.ended_by = Outcome::kDeadPosition;
}

/// A game that stops in a dead position was over at the first of its run of dead positions.
template <class IsDead>
GM_INLINE void backdate_dead_game(Replay& replay, const Position* trail, IsDead is_dead) {
  std::uint16_t ply = replay.plies;
  while (ply > 0 && is_dead(trail[ply - 1])) --ply;
  note_death(replay, ply);
}

}  // namespace gridmate::winnability
