#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "host/cpu/dispatch.hpp"
#include "host/cpu/perft/armies.hpp"
#include "host/cpu/perft/frontier.hpp"
#include "host/cpu/perft/position_set.hpp"
#include "host/cpu/perft/tuning.hpp"

namespace gridmate::cpu {

inline constexpr std::size_t kBytesPerTick = sizeof(std::uint8_t) + sizeof(std::uint32_t);

/// A sink that notes the targets of each Step's origin. Captures, and double steps that allow en
/// passant, change more than an army, and are listed.
struct StepSorter {
  const Board& board;
  std::array<Bitboard, Armies::kDoubleStep + 1> targets_from;
  MoveList others;

  GM_INLINE explicit StepSorter(const Board& parent) : board(parent) {
    for (const Square from : Squares(board.mover & ~board.pawns())) targets_from[from] = 0;
  }

  template <MoveStyle>
  GM_INLINE void piece_moves(Square from, Bitboard targets) {
    targets_from[from] |= targets & ~board.occupied();
    for (const Square to : Squares(targets & board.occupied())) others(Move(from, to));
  }

  template <int Step>
  GM_INLINE void pawn_moves(Bitboard targets) {
    if constexpr (Step == 8) {
      targets_from[Armies::kSingleStep] = targets;
    } else if constexpr (Step == 16) {
      for (const Square to : Squares(targets & attacks_of_pawns<0>(board.pawns() & ~board.mover))) {
        if (!play(board, Move(to - Step, to)).en_passant()) continue;
        others(Move(to - Step, to));
        targets ^= bit(to);
      }
      targets_from[Armies::kDoubleStep] = targets;
    } else {
      MoveVisitor<MoveList>{others, others}.pawn_moves<Step>(targets);
    }
  }

  GM_INLINE void castling(Move move) { targets_from[move.from()] |= bit(move.to()); }
  GM_INLINE void en_passant(Move move) { others(move); }
};

/// One thread's part in the last ply of a pass.
///
/// The quiet children of a group differ only in the army that has moved. So they are never made:
/// the numbers of their armies are ticked off.
class DistinctCounter {
 public:
  DistinctCounter(const DistinctPass& distinct_pass, const RestOfWalk& end, std::size_t memory,
                  PositionSet& set)
      : distinct_pass_(distinct_pass),
        slice_filter_(end.filter(-1)),
        is_portion_(end.is_portion),
        set_(set),
        capacity_(std::clamp<std::size_t>(memory / (Armies::kBytesPerArmy + kBytesPerTick),
                                          4 * kMaxMoves, perft_tuning::kMostArmies)),
        armies_(capacity_),
        is_ticked_(capacity_),
        ticked_(capacity_) {}

  void add_children(const Frontier& parents, std::size_t begin, std::size_t end) {
    for (std::size_t next = begin; next < end && !set_.has_overflowed(); begin = next) {
      next = parents.end_of_group(begin, end);
      group_.resize(next - begin);
      for (std::size_t i = begin; i < next; ++i) group_[i - begin] = parents[i].board;
      const bool is_whole =
          !is_portion_ && parents.is_between_groups(begin) && parents.is_between_groups(next);

      // Two groups may share a key.
      for (std::span<Board> left = group_; !left.empty();) {
        const Board men = waiters_men(left[0]);
        const auto others = std::partition(left.begin(), left.end(), [&](const Board& board) {
          return waiters_men(board) == men;
        });
        add_group({left.begin(), others}, is_whole);
        left = {others, left.end()};
      }
    }
  }

  /// Hands over what is left.
  __attribute__((noinline)) void flush() {
    set_.add(kept_);
    kept_.clear();
  }

 private:
  void add_group(std::span<const Board> parents, bool is_whole) {
    const std::optional<SliceFilter> slice_filter = slice_filter_.for_group_of(parents[0]);
    if (!slice_filter) return;
    if (armies_.is_half_full()) armies_.clear();
    const Board waiters = waiters_men(parents[0]);
    bool only_counts = is_whole && distinct_pass_.is_of_one_group(pass(parents[0])) &&
                       !distinct_pass_.slice_divides_keys();
    while (!parents.empty()) {
      parents = parents.subspan(tick_off(parents, *slice_filter));
      only_counts = only_counts && parents.empty();
      if (only_counts) set_.count_unkept(ticks_);
      for (const std::uint32_t army : std::span(ticked_.data(), std::exchange(ticks_, 0))) {
        is_ticked_[army] = 0;
        if (only_counts) continue;
        const Board& men = armies_[army];
        keep(pass({men.straight | waiters.straight, men.diagonal | waiters.diagonal,
                   men.special | waiters.special, men.mover}));
      }
      if (!parents.empty()) armies_.clear();
    }
  }

  /// Ticks off the quiet children, and keeps the others. Returns how many parents found room.
  std::size_t tick_off(std::span<const Board> parents, const SliceFilter& slice_filter) {
    return dispatch([&] {
      // Copies, which the stores below cannot alias.
      std::uint8_t* const is_ticked = is_ticked_.data();
      std::uint32_t* const ticked = ticked_.data();
      std::size_t ticks = 0;
      std::size_t done = 0;
      for (; done < parents.size() && armies_.has_room(); ++done) {
        const Board parent = parents[done];
        std::span<const Armies::Step> steps;
        if (slice_filter.may_keep_quiet_moves()) {
          armies_.prefetch(
              parents[std::min(done + perft_tuning::kParentsAhead, parents.size() - 1)]);
          steps = armies_.steps_of(parent);
          __builtin_prefetch(steps.data());
        }
        StepSorter sorter(parent);
        slice_filter.generate_moves(parent, sorter);
        for (const Move move : sorter.others) keep(play(parent, move));
        for (const Armies::Step step : steps) {
          const unsigned is_legal = (sorter.targets_from[step.from] >> step.to) & 1;
          const unsigned was_ticked = is_ticked[step.army];
          is_ticked[step.army] = was_ticked | is_legal;
          ticked[ticks] = step.army;
          ticks += is_legal & ~was_ticked;
        }
      }
      ticks_ = ticks;
      return done;
    });
  }

  void keep(const Board& child) {
    if (distinct_pass_.wants(child)) kept_.push_back(child);
    if (kept_.size() == perft_tuning::kInsertedAtOnce) flush();
  }

  DistinctPass distinct_pass_;
  SliceFilter slice_filter_;
  bool is_portion_;
  PositionSet& set_;
  std::size_t capacity_;
  Armies armies_;
  PageArray<std::uint8_t> is_ticked_;  ///< for each army
  PageArray<std::uint32_t> ticked_;    ///< those armies
  std::size_t ticks_ = 0;
  std::vector<Board> group_;
  std::vector<Board> kept_;
};

}  // namespace gridmate::cpu
