#pragma once

// Plays a game until one of its plies passes a test.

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

/// The row of the ply that a game has come to. `Record` is a row that knows its tags and comments.
template <class Record, class IsDead>
class PlyRow : public Record {
 public:
  /// `trail` starts with the game's first position, and has room for all. A lone position is a
  /// `Scope::kPosition` without tokens.
  GM_INLINE PlyRow(const Record& record, Scope scope, std::span<const MoveToken> tokens,
                   Position* trail, IsDead is_dead)
      : Record(record), scope_(scope), tokens_(tokens), trail_(trail), is_dead_(is_dead) {}

  /// The ply at which the last of the tests first holds, if each holds at some.
  GM_INLINE int first_match(const PlyTests& wanted, char* room) {
    proves_ = wanted.proves;
    int matched_at = 0;
    for (std::uint32_t test = 0; test < wanted.count && matched_at >= 0; ++test)
      matched_at = play_until(wanted.tests[test], room);
    return matched_at;
  }

  GM_INLINE Scope scope() const { return ply_ < tokens_.size() ? Scope::kMove : scope_; }
  GM_INLINE std::uint32_t ply() const { return ply_; }
  GM_INLINE const Position& position() const { return trail_[ply_]; }
  GM_INLINE Move move(int /*ago*/ = 0) const { return move_; }
  GM_INLINE Replay replay() const { return {.plies = static_cast<std::uint16_t>(tokens_.size())}; }

  GM_OUTLINED Labels labels() const {
    Labels labels = label_ply(trail_, static_cast<int>(ply_));
    if (proves_ && is_dead_(position())) winnability::mark_dead(labels);
    return labels;
  }

 private:
  GM_INLINE int play_until(FilterSteps test, char* room) {
    for (ply_ = 0;; ++ply_) {
      const bool is_last = ply_ == tokens_.size();
      if (!is_last) {
        const Resolution resolved = resolve(position(), tokens_[ply_]);
        if (resolved.fault != MoveFault::kNone) return kIllegalBeforeMatch;
        move_ = resolved.move;
      }
      if (row_passes(test, *this, room)) return static_cast<int>(ply_);
      if (is_last) return kNeverMatched;
      trail_[ply_ + 1] = play(position(), move_);
    }
  }

  Scope scope_;
  std::span<const MoveToken> tokens_;
  Position* trail_;
  IsDead is_dead_;
  bool proves_ = false;
  std::uint32_t ply_ = 0;
  Move move_ = kNullMove;
};

}  // namespace gridmate
