#include "host/jobs/perft/split.hpp"

#include <algorithm>
#include <cmath>

#include "host/cpu/perft/subtrees.hpp"
#include "host/jobs/perft/cut.hpp"

namespace gridmate::jobs {
namespace {

/// Shards take the subtrees in blocks, because neighbours share positions.
constexpr std::size_t kBlocksPerShard = 16;

/// A tree of this many nodes is always cut, and any other if it is this share of its batch.
constexpr double kLargeTree = 1e10;
constexpr double kLeastShare = 1.0 / 1024;

/// From the second and third plies, because the root may be in check.
double guess_branching(const PerftTree& tree) {
  constexpr int kWorthALook = 5;
  if (tree.depth < kWorthALook) return estimated_nodes(1);
  const auto paths = [&](int depth) {
    return static_cast<double>(cpu::count_subtrees({&tree.root.board, 1}, depth)[0] + 1);
  };
  return std::max(2.0, std::sqrt(paths(3) / paths(1)));
}

SubtreeRange overlap(SubtreeRange a, SubtreeRange b) {
  return {std::max(a.begin, b.begin), std::min(a.end, b.end)};
}

}  // namespace

Position Split::Tree::position_of(const Board& root) const {
  Position position = whole->root;
  for (int ply = depth; ply < whole->depth; ++ply) position = advance(position, root, true);
  return position;
}

Split::Split(std::span<PerftCase> cases, const SplitRules& rules,
             const std::function<void()>& pulse)
    : itemised_(rules.itemised) {
  double total = 0;
  double large_trees = 0;
  for (PerftCase& item : cases) {
    for (PerftTree& tree : item.trees) {
      trees_.push_back(
          {.item = &item, .whole = &tree, .depth = tree.depth, .branching = guess_branching(tree)});
      total += trees_.back().work_of_one();
      large_trees += trees_.back().work_of_one() >= kLargeTree ? 1 : 0;
    }
  }

  std::uint64_t blocks_before = 0;
  for (Tree& tree : trees_) {
    const bool large = tree.work_of_one() >= kLargeTree;
    const double share = large ? 1 / large_trees : tree.work_of_one() / total;
    const Board& root = tree.whole->root.board;
    const Cut cut = rules.cut && (large || share >= kLeastShare)
                        ? cut_tree(root, tree.depth, {share, rules.merge, rules.itemised}, pulse)
                        : Cut{tree.depth, {{root}}};
    const std::size_t size = cut.subtrees.size();
    const std::size_t block = size / (kBlocksPerShard * rules.shard.count) + 1;
    tree.depth = cut.depth;
    tree.subtrees.begin = roots_.size();
    for (std::size_t i = 0; i < size; ++i) {
      tree.paths = saturating_add(tree.paths, cut.subtrees[i].paths);
      if (!rules.shard.owns(blocks_before + i / block)) continue;
      roots_.push_back(cut.subtrees[i].root);
      paths_.push_back(cut.subtrees[i].paths);
    }
    tree.subtrees.end = roots_.size();
    blocks_before += (size + block - 1) / block;
    // A tree of no depth comes with the statistics of its move, which only one shard may show.
    if (tree.subtrees.size() == 0) tree.whole->counts = {};
  }
  std::erase_if(trees_, [](const Tree& tree) { return tree.subtrees.size() == 0; });
}

Forest Split::forest(SubtreeRange range) const {
  return {std::span(roots_).subspan(range.begin, range.size()),
          std::span(paths_).subspan(range.begin, range.size())};
}

std::span<const Split::Tree> Split::trees_in(SubtreeRange range) const {
  const auto before = [&](const Tree& tree) { return tree.subtrees.end <= range.begin; };
  const auto not_after = [&](const Tree& tree) { return tree.subtrees.begin < range.end; };
  return {std::ranges::partition_point(trees_, before),
          std::ranges::partition_point(trees_, not_after)};
}

std::vector<Split::Run> Split::runs(SubtreeRange range) const {
  std::vector<Run> runs;
  for (const Tree& tree : trees_in(range)) {
    const SubtreeRange part = overlap(tree.subtrees, range);
    const std::size_t step = itemised_ ? 1 : part.size();
    for (std::size_t first = part.begin; first < part.end; first += step)
      runs.push_back({&tree, {first, first + step}});
  }
  return runs;
}

double Split::work(SubtreeRange range) const {
  double nodes = 0;
  for (const Tree& tree : trees_in(range)) {
    nodes += tree.work_of_one() * static_cast<double>(overlap(tree.subtrees, range).size());
  }
  return nodes;
}

SubtreeRange Split::front(SubtreeRange range, double work) const {
  for (const Tree& tree : trees_in(range)) {
    const SubtreeRange part = overlap(tree.subtrees, range);
    const double fitting = std::floor(work / tree.work_of_one());
    if (fitting < static_cast<double>(part.size())) {
      const auto taken = static_cast<std::size_t>(std::max(fitting, 0.0));
      return {range.begin, std::max(range.begin + 1, part.begin + taken)};
    }
    work -= tree.work_of_one() * static_cast<double>(part.size());
  }
  return range;
}

}  // namespace gridmate::jobs
