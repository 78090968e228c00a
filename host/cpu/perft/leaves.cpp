#include <array>
#include <numeric>

#include "host/cpu/perft/child_set.hpp"
#include "host/cpu/perft/last_plies.hpp"
#include "host/cpu/perft/tuning.hpp"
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

std::uint64_t figure_of(std::uint64_t nodes, std::size_t /*figure*/) { return nodes; }

std::uint64_t figure_of(const Statistics<std::uint64_t>& counts, std::size_t figure) {
  return counts[figure];
}

/// Adds each count, which is of two plies, times its board's paths.
template <std::size_t Figures, class Result>
void add_weighted(std::span<const Count> paths, const Result* counts,
                  std::array<Count, Figures>& totals) {
  std::array<std::uint64_t, Figures> small{};  // a slab cannot overflow them
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (paths[i] >> 32 == 0) {
      for (std::size_t figure = 0; figure < Figures; ++figure)
        small[figure] += figure_of(counts[i], figure) * static_cast<std::uint64_t>(paths[i]);
      continue;
    }
    for (std::size_t figure = 0; figure < Figures; ++figure) {
      totals[figure] = saturating_add(totals[figure],
                                      saturating_multiply(paths[i], figure_of(counts[i], figure)));
    }
  }
  for (std::size_t figure = 0; figure < Figures; ++figure)
    totals[figure] = saturating_add(totals[figure], small[figure]);
}

/// `counts` has `Figures` numbers for each child.
template <std::size_t Figures>
void credit_parents(std::span<const Link> links, std::span<const std::uint32_t> counts,
                    const Frontier& parents) {
  for (std::size_t next = 0; next < links.size();) {
    const std::uint32_t parent = links[next].parent;
    std::array<std::uint32_t, Figures> sums{};  // of three plies
    for (; next < links.size() && links[next].parent == parent; ++next) {
      for (std::size_t i = 0; i < Figures; ++i) sums[i] += counts[links[next].child * Figures + i];
    }
    const std::span<Count> totals = parents.totals_at(parent);
    for (std::size_t i = 0; i < Figures; ++i) totals[i] += sums[i];
  }
}

template <std::size_t Figures, class Result>
std::array<Count, Figures> add_up(const Children& children, const Frontier& parents,
                                  void (*count)(std::span<const Board>, std::span<Result>)) {
  const std::vector<std::uint32_t> order = order_for_slabs(children.nodes, children.ends);
  std::vector<std::uint32_t> of_each(children.links.empty() ? 0 : order.size() * Figures);
  std::array<Count, Figures> totals{};
  std::array<Board, slab::kBoards> boards;
  std::array<Count, slab::kBoards> paths;
  std::array<Result, slab::kBoards> counts;
  for (std::size_t first = 0; first < order.size(); first += slab::kBoards) {
    const std::size_t size = std::min(slab::kBoards, order.size() - first);
    for (std::size_t i = 0; i < size; ++i) {
      boards[i] = children.nodes[order[first + i]].board;
      paths[i] = children.nodes[order[first + i]].paths;
    }
    count(std::span(boards).first(size), counts);
    add_weighted(std::span<const Count>(paths).first(size), counts.data(), totals);
    if (of_each.empty()) continue;
    for (std::size_t i = 0; i < size; ++i) {
      for (std::size_t figure = 0; figure < Figures; ++figure)
        of_each[order[first + i] * Figures + figure] = figure_of(counts[i], figure);
    }
  }
  credit_parents<Figures>(children.links, of_each, parents);
  return totals;
}

void add(std::uint64_t& sum, std::uint64_t more) { sum += more; }

void add(Statistics<std::uint64_t>& sum, const Statistics<std::uint64_t>& more) {
  for (int i = 0; i < kStatisticCount; ++i) sum[i] += more[i];
}

/// Sums the counts of each root's children. The children of several go together, to fill slabs.
template <class Result>
void sum_children(std::span<const Board> roots, int depth, std::vector<Result>& sums,
                  std::vector<Result> (*count_below)(std::span<const Board>, int depth)) {
  std::vector<Board> children;
  std::vector<std::size_t> ends;
  for (std::size_t first = 0; first < roots.size(); ends.clear()) {
    dispatch([&] {
      while (first + ends.size() < roots.size() &&
             (ends.empty() || ends.back() < perft_tuning::kChildSetNodes)) {
        const Board& root = roots[first + ends.size()];
        const MoveList moves(root);
        const std::size_t size = ends.empty() ? 0 : ends.back();
        children.resize(std::max(children.size(), size + moves.size() + kLanes));
        ends.push_back(size + play_all(root, moves, &children[size]).size());
      }
    });
    const std::vector<Result> below = count_below({children.data(), ends.back()}, depth - 1);
    for (std::size_t child = 0; const std::size_t end : ends) {
      for (; child < end; ++child) add(sums[first], below[child]);
      ++first;
    }
  }
}

}  // namespace

Count count_leaves(const Children& children, const Frontier& parents) {
  return add_up<1>(children, parents, count_two_plies)[kNodes];
}

Statistics<Count> classify_leaves(const Children& children, const Frontier& parents) {
  return add_up<kStatisticCount>(children, parents, classify_two_plies);
}

std::vector<std::uint64_t> count_subtrees(std::span<const Board> roots, int depth) {
  std::vector<std::uint64_t> counts(roots.size(), depth == 0 ? 1 : 0);
  if (depth == 1) {
    dispatch([&] {
      for (std::size_t root = 0; root < roots.size(); ++root)
        counts[root] = count_moves(roots[root]);
    });
  } else if (depth == 2) {
    count_two_plies(roots, counts);
  } else if (depth > 2) {
    sum_children(roots, depth, counts, count_subtrees);
  }
  return counts;
}

std::vector<Statistics<std::uint64_t>> classify_subtrees(std::span<const Board> roots, int depth) {
  std::vector<Statistics<std::uint64_t>> counts(roots.size(), {depth == 0 ? 1U : 0U});
  if (depth == 1) {
    std::ranges::transform(roots, counts.begin(), classify_moves);
  } else if (depth == 2) {
    classify_two_plies(roots, counts);
  } else if (depth > 2) {
    sum_children(roots, depth, counts, classify_subtrees);
  }
  return counts;
}

}  // namespace gridmate::cpu
