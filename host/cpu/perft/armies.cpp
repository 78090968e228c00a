#include "host/cpu/perft/armies.hpp"

#include <algorithm>

#include "core/rules/move_list.hpp"

namespace gridmate::cpu {

Armies::Armies(std::size_t capacity)
    : capacity_(capacity),
      index_(capacity),
      slots_(index_.slots()),
      armies_(capacity),
      steps_of_(capacity),
      steps_(kStepsPerArmy * capacity) {}

void Armies::clear() {
  std::fill_n(slots_.data(), index_.slots(), 0);
  size_ = 0;
  steps_taken_ = 0;
}

void Armies::list_steps(std::uint32_t army) {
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

}  // namespace gridmate::cpu
