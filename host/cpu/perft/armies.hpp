#pragma once

#include <algorithm>
#include <span>

#include "core/board/move.hpp"
#include "core/perft/merge_index.hpp"
#include "core/rules/move_list.hpp"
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

}  // namespace gridmate::cpu
