#include "core/perft/slice.hpp"

#include <algorithm>
#include <optional>
#include <random>

#include "core/rules/move_list.hpp"

namespace gridmate {
namespace {

std::optional<Board> after_random_moves(Board board, int plies, std::mt19937_64& random) {
  for (; plies > 0; --plies) {
    const MoveList moves(board);
    if (moves.size() == 0) return std::nullopt;
    board = play_loosely(board, moves[static_cast<int>(random() % moves.size())]);
  }
  return board;
}

}  // namespace

Cells::Cells(Slice slice, std::span<const Board> boards, int plies, std::size_t games)
    : firsts_{slice.first}, last_(slice.last) {
  std::mt19937_64 random(1);
  for (std::size_t game = 0; game < games; ++game) {
    const std::optional<Board> end =
        after_random_moves(boards[game % boards.size()], plies, random);
    if (end && slice.contains(slice_key(*end))) firsts_.push_back(slice_key(*end));
  }
  share_ = static_cast<double>(firsts_.size()) / static_cast<double>(games + 1);
  std::ranges::sort(firsts_);
  firsts_.erase(std::unique(firsts_.begin(), firsts_.end()), firsts_.end());
}

}  // namespace gridmate
