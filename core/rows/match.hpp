#pragma once

// Tests the plies of a game while it is being played.

#include "core/rows/filter.hpp"
#include "core/rules/replay.hpp"
#include "core/winnability/verdict.hpp"

namespace gridmate {

/// In place of a ply.
inline constexpr int kNeverMatched = -1;
inline constexpr int kIllegalBeforeMatch = -2;

/// The tests that a game must each pass at some ply. The last one gives `matched_at`.
struct PlyTests {
  std::array<FilterSteps, 2> tests{};
  std::uint32_t count = 0;
  bool proves = false;           ///< they ask for an outcome, which may be a dead position
  bool drops_unmatched = false;  ///< nothing more is needed of a game without a match
  bool stops_at_match = false;   ///< nor of the plies after a match

  /// How many plies of a game are still needed.
  constexpr std::uint32_t plies_needed(int matched_at, std::uint32_t length) const {
    if (matched_at == kNeverMatched && drops_unmatched) return 0;
    return matched_at >= 0 && stops_at_match ? matched_at : length;
  }
};

/// What the plies of a game have shown so far.
struct Match {
  int ply = kIllegalBeforeMatch;  ///< until its last ply has been seen
  int latest = 0;                 ///< the ply at which the last test has held
  unsigned held = 0;              ///< a bit for each test
};

/// The row of the ply that a game has come to. `Record` is a row that knows its tags and comments.
template <class Record, class IsDead>
class PlyRow : public Record {
 public:
  /// `last` is the scope of the last ply, which for a lone position is Scope::kPosition.
  GM_INLINE PlyRow(const Record& record, Scope last, std::uint32_t length, const Position* trail,
                   IsDead is_dead)
      : Record(record), last_(last), length_(length), trail_(trail), is_dead_(is_dead) {}

  /// Takes the plies in their order, each once its position is in the trail. Says whether `match`
  /// is settled.
  GM_INLINE bool settles(Match& match, const PlyTests& wanted, std::uint32_t ply, Move move,
                         char* room) {
    ply_ = ply;
    move_ = move;
    proves_ = wanted.proves;
    for (std::uint32_t test = 0; test < wanted.count; ++test) {
      if ((match.held >> test & 1) != 0 || !row_passes(wanted.tests[test], *this, room)) continue;
      match.held |= 1U << test;
      if (test + 1 == wanted.count) match.latest = static_cast<int>(ply);
    }
    const bool has_matched = match.held + 1 == 1U << wanted.count;
    if (!has_matched && ply < length_) return false;
    match.ply = has_matched ? match.latest : kNeverMatched;
    return true;
  }

  GM_INLINE Scope scope() const { return ply_ < length_ ? Scope::kMove : last_; }
  GM_INLINE std::uint32_t ply() const { return ply_; }
  GM_INLINE const Position& position() const { return trail_[ply_]; }
  GM_INLINE Move move(int /*ago*/ = 0) const { return move_; }
  GM_INLINE Replay replay() const { return {.plies = static_cast<std::uint16_t>(length_)}; }

  GM_OUTLINED Labels labels() const {
    Labels labels = label_ply(trail_, static_cast<int>(ply_));
    if (proves_ && is_dead_(position())) winnability::mark_dead(labels);
    return labels;
  }

 private:
  Scope last_;
  std::uint32_t length_;
  const Position* trail_;
  IsDead is_dead_;
  bool proves_ = false;
  std::uint32_t ply_ = 0;
  Move move_ = kNullMove;
};

}  // namespace gridmate
