#include "host/cpu/perft/last_plies.hpp"

#include "host/cpu/perft/child_set.hpp"
#include "host/cpu/perft/tuning.hpp"

namespace gridmate::cpu {
namespace {

void add(std::uint64_t& sum, std::uint64_t more) { sum += more; }

void add(Statistics<std::uint64_t>& sum, const Statistics<std::uint64_t>& more) {
  for (int i = 0; i < kStatisticCount; ++i) sum[i] += more[i];
}

/// Sums `count_below(children)` for each root. The children of several go together, to fill slabs.
template <class Result, class CountBelow>
void sum_children(std::span<const Board> roots, std::span<Result> sums, CountBelow count_below) {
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
    const std::vector<Result> below = count_below({children.data(), ends.back()});
    for (std::size_t child = 0; const std::size_t end : ends) {
      for (; child < end; ++child) add(sums[first], below[child]);
      ++first;
    }
  }
}

}  // namespace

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
    sum_children(roots, std::span(counts), [&](std::span<const Board> children) {
      return count_subtrees(children, depth - 1);
    });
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
    sum_children(roots, std::span(counts), [&](std::span<const Board> children) {
      return classify_subtrees(children, depth - 1);
    });
  }
  return counts;
}

}  // namespace gridmate::cpu
