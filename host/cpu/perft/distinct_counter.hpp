#pragma once

#include <algorithm>
#include <atomic>
#include <span>
#include <utility>
#include <vector>

#include "core/board/move.hpp"
#include "core/perft/distinct.hpp"
#include "core/perft/merge_index.hpp"
#include "core/rules/move_list.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/page_array.hpp"
#include "host/cpu/perft/frontier.hpp"
#include "host/cpu/perft/tuning.hpp"

namespace gridmate::cpu {

/// Numbers the ways that the mover's men stand. An army is a Board with no other men.
///
/// A ply has about as many armies as the square root of its positions. So each is met again and
/// again, and it pays to keep the numbers of the armies that its quiet moves lead to.
class Armies {
 public:
  /// The origins of pawns' steps, which come in sets.
  static constexpr std::uint8_t kSingleStep = 64;
  static constexpr std::uint8_t kDoubleStep = 65;

  /// A move that the army's own men do not hinder.
  struct Step {
    std::uint32_t army;
    std::uint8_t from;
    std::uint8_t to;
  };

  static constexpr std::size_t kStepsPerArmy = 4;
  static constexpr std::size_t kBytesPerArmy = sizeof(Board) + MergeIndex::kBytesPerNode +
                                               sizeof(std::span<Step>) +
                                               kStepsPerArmy * sizeof(Step);

  explicit Armies(std::size_t capacity)
      : capacity_(capacity),
        index_(capacity),
        slots_(index_.slots()),
        armies_(capacity),
        steps_of_(capacity),
        steps_(kStepsPerArmy * capacity) {}

  const Board& operator[](std::uint32_t army) const { return armies_[army]; }

  /// For one more call of steps_of().
  bool has_room() const { return fill() + kMaxMoves + 1 < capacity_; }
  bool is_half_full() const { return 2 * fill() > capacity_; }

  void clear() {
    std::fill_n(slots_.data(), index_.slots(), 0);
    size_ = 0;
    steps_taken_ = 0;
  }

  GM_INLINE void prefetch(const Board& board) const {
    __builtin_prefetch(&slots_[index_.home(quick_hash(army_of(board)))]);
  }

  /// Those of a board's mover.
  GM_INLINE std::span<const Step> steps_of(const Board& board) {
    const std::uint32_t army = number_of(army_of(board));
    if (steps_of_[army].data() == nullptr) list_steps(army);
    return steps_of_[army];
  }

 private:
  std::size_t fill() const { return std::max<std::size_t>(size_, steps_taken_ / kStepsPerArmy); }

  GM_INLINE static Board army_of(const Board& board) {
    const Bitboard men = board.pieces<Side::kMover>();
    return {board.straight & men, board.diagonal & men, board.special & men, men};
  }

  GM_INLINE std::uint32_t number_of(const Board& army) {
    const std::uint64_t key = quick_hash(army);
    std::uint32_t place = index_.home(key);
    for (; const MergeIndex::Slot slot = slots_[place]; place = index_.after(place)) {
      if (index_.may_match(slot, key) && armies_[index_.node_in(slot)] == army)
        return index_.node_in(slot);
    }
    slots_[place] = index_.slot_for(key, size_);
    armies_[size_] = army;
    steps_of_[size_] = {};
    return size_++;
  }

  void list_steps(std::uint32_t army) {
    const Board men = armies_[army];
    const Square king = men.king<Side::kMover>();
    MoveList moves;
    MoveLister lister{moves};
    generate_king_moves<Side::kMover>(men, king, men.castling_rooks(), /*danger=*/0, lister);
    generate_army_moves<Side::kMover>(men, {}, lister);

    steps_of_[army] = {&steps_[steps_taken_], static_cast<std::size_t>(moves.size())};
    for (const Move move : moves) {
      int from = move.from();
      if (contains(men.pawns(), from)) from = move.to() - from == 8 ? kSingleStep : kDoubleStep;
      steps_[steps_taken_++] = {number_of(army_of(pass(play_loosely(men, move)))),
                                static_cast<std::uint8_t>(from),
                                static_cast<std::uint8_t>(move.to())};
    }
  }

  std::size_t capacity_;
  MergeIndex index_;
  PageArray<MergeIndex::Slot> slots_;
  PageArray<Board> armies_;
  PageArray<std::span<const Step>> steps_of_;
  PageArray<Step> steps_;
  std::uint32_t size_ = 0;
  std::size_t steps_taken_ = 0;
};

/// Counts the distinct positions of a pass, and keeps those that it may meet again. All threads
/// add to it at once, without locks.
class PositionSet {
 public:
  explicit PositionSet(std::size_t capacity)
      : capacity_(capacity), index_(capacity), boards_(capacity), slots_(index_.slots()) {}

  /// Up to kInsertedAtOnce.
  void add(std::span<const Board> boards) {
    std::array<Child, perft_tuning::kInsertedAtOnce> children;
    for (std::size_t i = 0; i < boards.size(); ++i) {
      children[i] = {boards[i], hash(boards[i])};
      __builtin_prefetch(&slots_[index_.home(children[i].hash)]);
    }
    insert(std::span(children).first(boards.size()));
  }

  /// For positions that cannot be met again.
  void count_unkept(std::uint64_t positions) { positions_ += positions; }

  bool has_overflowed() const { return overflowed_; }
  std::uint64_t positions() const { return positions_; }
  std::size_t kept() const { return reserved_; }

 private:
  struct Child {
    Board board;
    std::uint64_t hash;
  };

  std::atomic_ref<MergeIndex::Slot> slot(std::uint32_t place) const {
    return std::atomic_ref(slots_[place]);
  }

  void insert(std::span<Child> children) {
    for (const Child& child : children) {
      const MergeIndex::Slot found = slot(index_.home(child.hash)).load(std::memory_order_relaxed);
      if (found != 0 && index_.may_match(found, child.hash))
        __builtin_prefetch(&boards_[index_.node_in(found)]);
    }
    const auto new_end = std::remove_if(children.begin(), children.end(), [&](const Child& child) {
      std::uint32_t place = index_.home(child.hash);
      return find(child, place);
    });
    children = {children.begin(), new_end};

    // The few that turn out to be there by now leave their room unused.
    auto node = reserved_.fetch_add(children.size());
    if (node + children.size() > capacity_) {
      overflowed_ = true;
      return;
    }
    const std::size_t first = node;
    for (const Child& child : children) {
      boards_[node] = child.board;  // before a slot names it
      for (std::uint32_t place = index_.home(child.hash); !find(child, place);) {
        MergeIndex::Slot free = 0;
        if (slot(place).compare_exchange_strong(
                free, index_.slot_for(child.hash, static_cast<std::uint32_t>(node)),
                std::memory_order_acq_rel)) {
          ++node;
          break;
        }
      }
    }
    positions_ += node - first;
  }

  /// Moves `place` on to the child's slot, or else to the first that is free.
  bool find(const Child& child, std::uint32_t& place) const {
    for (;; place = index_.after(place)) {
      const MergeIndex::Slot found = slot(place).load(std::memory_order_acquire);
      if (found == 0) return false;
      if (index_.may_match(found, child.hash) && boards_[index_.node_in(found)] == child.board)
        return true;
    }
  }

  std::size_t capacity_;
  MergeIndex index_;
  PageArray<Board> boards_;
  PageArray<MergeIndex::Slot> slots_;
  // On a cache line of their own, away from what every insertion reads.
  alignas(64) std::atomic<std::size_t> reserved_ = 0;
  std::atomic<std::uint64_t> positions_ = 0;
  std::atomic<bool> overflowed_ = false;
};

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
