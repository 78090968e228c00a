#include "host/cpu/perft/last_plies.hpp"

#include <array>
#include <numeric>

#include "host/cpu/slab/lanes.hpp"

namespace gridmate::cpu {
namespace {

/// A slab pays for each square that the waiter's king stands on, so each group is sorted by it.
std::vector<std::uint32_t> order_for_slabs(std::span<const Node> nodes,
                                           std::span<const std::size_t> ends) {
  std::vector<std::uint32_t> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::uint8_t> kings;
  std::size_t begin = 0;
  for (const std::size_t end : ends) {
    if (end - begin > slab::kBoards) {
      kings.resize(end - begin);
      std::array<std::size_t, 64> places{};
      for (std::size_t i = begin; i < end; ++i)
        ++places[kings[i - begin] = nodes[i].board.king<Side::kWaiter>()];
      std::exclusive_scan(places.begin(), places.end(), places.begin(), begin);
      for (std::size_t i = begin; i < end; ++i) order[places[kings[i - begin]]++] = i;
    }
    begin = end;
  }
  return order;
}

/// The sum of `count_of(board)`, which is of two plies at most, times the board's paths.
template <class CountOf>
Count weighted_sum(std::span<const Count> paths, CountOf count_of) {
  Count small = 0;  // a slab cannot overflow it
  Count large = 0;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (paths[i] >> 64 == 0) {
      small += Count{count_of(i)} * static_cast<std::uint64_t>(paths[i]);
    } else {
      large = saturating_add(large, saturating_multiply(paths[i], count_of(i)));
    }
  }
  return saturating_add(small, large);
}

/// Calls `count_slab(boards, paths)`.
template <class CountSlab>
void for_each_slab(std::span<const Node> nodes, std::span<const std::size_t> ends,
                   CountSlab count_slab) {
  const std::vector<std::uint32_t> order = order_for_slabs(nodes, ends);
  std::array<Board, slab::kBoards> boards;
  std::array<Count, slab::kBoards> paths;
  for (std::size_t first = 0; first < order.size(); first += slab::kBoards) {
    const std::size_t size = std::min(slab::kBoards, order.size() - first);
    for (std::size_t i = 0; i < size; ++i) {
      boards[i] = nodes[order[first + i]].board;
      paths[i] = nodes[order[first + i]].paths;
    }
    count_slab(std::span(boards).first(size), std::span(paths).first(size));
  }
}

}  // namespace

Count count_leaves(std::span<const Node> nodes, std::span<const std::size_t> ends) {
  Count total = 0;
  for_each_slab(nodes, ends, [&](std::span<const Board> boards, std::span<const Count> paths) {
    std::array<std::uint64_t, slab::kBoards> counts;
    count_two_plies(boards, counts);
    total = saturating_add(total, weighted_sum(paths, [&](std::size_t i) { return counts[i]; }));
  });
  return total;
}

Statistics<Count> classify_leaves(std::span<const Node> nodes, std::span<const std::size_t> ends) {
  Statistics<Count> total{};
  for_each_slab(nodes, ends, [&](std::span<const Board> boards, std::span<const Count> paths) {
    std::array<Statistics<std::uint64_t>, slab::kBoards> counts;
    classify_moves(boards, counts);
    for (int statistic = 0; statistic < kStatisticCount; ++statistic) {
      const Count sum = weighted_sum(paths, [&](std::size_t i) { return counts[i][statistic]; });
      total[statistic] = saturating_add(total[statistic], sum);
    }
  });
  return total;
}

}  // namespace gridmate::cpu
