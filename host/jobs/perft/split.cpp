#include "host/jobs/perft/split.hpp"

#include <algorithm>
#include <cmath>

#include "host/jobs/perft/cut.hpp"

namespace gridmate::jobs {
namespace {

/// Shards take the subtrees in blocks, because neighbours share positions.
constexpr std::size_t kBlocksPerShard = 16;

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
  for (PerftCase& item : cases) {
    for (PerftTree& tree : item.trees) {
      trees_.push_back({.item = &item, .whole = &tree});
      total += estimated_nodes(tree.depth);
    }
  }

  std::uint64_t blocks_before = 0;
  for (Tree& tree : trees_) {
    const double share = rules.cut ? estimated_nodes(tree.whole->depth) / total : 0;
    const Cut cut = cut_tree(tree.whole->root.board, tree.whole->depth,
                             {share, rules.merge, rules.itemised}, pulse);
    const std::size_t size = cut.subtrees.size();
    const std::size_t block = size / (kBlocksPerShard * rules.shard.count) + 1;
    tree.depth = cut.depth;
    tree.subtrees.begin = roots_.size();
    for (std::size_t i = 0; i < size; ++i) {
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
    nodes +=
        estimated_nodes(tree.depth) * static_cast<double>(overlap(tree.subtrees, range).size());
  }
  return nodes;
}

SubtreeRange Split::front(SubtreeRange range, double work) const {
  for (const Tree& tree : trees_in(range)) {
    const SubtreeRange part = overlap(tree.subtrees, range);
    const double fitting = std::floor(work / estimated_nodes(tree.depth));
    if (fitting < static_cast<double>(part.size())) {
      const auto taken = static_cast<std::size_t>(std::max(fitting, 0.0));
      return {range.begin, std::max(range.begin + 1, part.begin + taken)};
    }
    work -= estimated_nodes(tree.depth) * static_cast<double>(part.size());
  }
  return range;
}

}  // namespace gridmate::jobs
