#include "host/cpu/perft/subtrees.hpp"

#include <numeric>

#include "core/move_list.hpp"
#include "core/perft/move_statistics.hpp"
#include "host/cpu/dispatch.hpp"
#include "host/cpu/perft/last_plies.hpp"

namespace gridmate::cpu {
namespace {

void classify(const Board& board, int depth, Statistics<std::uint64_t>& totals) {
  if (depth == 0) {
    ++totals[kNodes];
  } else if (depth == 1) {
    dispatch([&] {
      for (const Move move : MoveList(board)) {
        classify_move(board, move, [&](Statistic statistic) { ++totals[statistic]; });
      }
    });
  } else {
    std::vector<Board> children;
    append_children(board, children);
    for (const Board& child : children) classify(child, depth - 1, totals);
  }
}

}  // namespace

void append_children(const Board& board, std::vector<Board>& children) {
  dispatch([&] {
    const MoveList moves(board);
    std::size_t next = children.size();
    children.resize(next + moves.size());
    for (const Move move : moves) children[next++] = play_loosely(board, move);
  });
}

std::vector<std::uint64_t> count_subtrees(std::span<const Board> roots, int depth) {
  std::vector<std::uint64_t> counts(roots.size(), 1);
  if (depth == 1) {
    dispatch([&] {
      for (std::size_t root = 0; root < roots.size(); ++root)
        counts[root] = count_moves(roots[root]);
    });
  } else if (depth == 2) {
    count_two_plies(roots, counts);
  } else if (depth > 2) {
    std::vector<Board> children;
    for (std::size_t root = 0; root < roots.size(); ++root) {
      children.clear();
      append_children(roots[root], children);
      const std::vector<std::uint64_t> below = count_subtrees(children, depth - 1);
      counts[root] = std::reduce(below.begin(), below.end());
    }
  }
  return counts;
}

std::vector<Statistics<std::uint64_t>> classify_subtrees(std::span<const Board> roots, int depth) {
  std::vector<Statistics<std::uint64_t>> totals(roots.size());
  for (std::size_t root = 0; root < roots.size(); ++root)
    classify(roots[root], depth, totals[root]);
  return totals;
}

}  // namespace gridmate::cpu
