#include "host/perft/tasks/split.hpp"

#include <algorithm>
#include <cmath>

#include "host/cpu/perft/last_plies.hpp"

namespace gridmate::jobs {
namespace {

/// Shards take the subtrees in blocks, because neighbours share positions.
constexpr std::size_t kBlocksPerShard = 16;

/// The list is read this many subtrees at a time.
constexpr std::size_t kReadAtOnce = 1024;

/// A subtree is copied as its task is made, packed and unpacked.
constexpr std::size_t kBytesInATask = 3 * sizeof(Subtree);

/// A tree of this many nodes is always cut, and any other if it is this share of its batch.
constexpr double kLargeTree = 1e10;
constexpr double kLeastShare = 1.0 / 1024;

/// A shallower tree has too few groups to be shared by them.
constexpr int kShallowestSliced = 6;

/// A `share` of 0 leaves it whole.
Cut subtrees_of(const PerftTree& tree, double share, const SplitRules& rules,
                const JobContext& context) {
  const Board& root = tree.root.board;
  if (share > 0 && rules.sliced && tree.depth >= kShallowestSliced) {
    const int ply = rules.unique ? tree.depth : slice_ply(tree.depth, rules.statistics);
    return slice_tree(root, tree.depth, ply, share, context);
  }
  if (share > 0 && rules.cut)
    return cut_tree(root, tree.depth, {share, rules.merge, rules.itemised}, context);
  Cut whole{tree.depth, Subtrees(sizeof(Subtree))};
  whole.subtrees.append(std::array{Subtree{root}});
  return whole;
}

SubtreeRange overlap(SubtreeRange a, SubtreeRange b) {
  return {std::max(a.begin, b.begin), std::min(a.end, b.end)};
}

}  // namespace

/// From the second and third plies, because the root may be in check.
double guess_branching(const PerftTree& tree) {
  constexpr int kWorthALook = 5;
  if (tree.depth < kWorthALook) return estimated_nodes(1);
  const auto paths = [&](int depth) {
    return static_cast<double>(cpu::count_subtrees({&tree.root.board, 1}, depth)[0] + 1);
  };
  return std::max(2.0, std::sqrt(paths(3) / paths(1)));
}

SplitRules split_rules(const PerftRequest& request, bool one_position) {
  return {.cut = !request.unique,
          .merge = request.merge,
          .itemised = !request.subtrees.empty(),
          .shard = one_position ? request.shard.value_or(Shard{}) : Shard{},
          .sliced = request.subtrees.empty() && (request.merge || request.unique),
          .statistics = request.statistics,
          .unique = request.unique};
}

Position Split::Tree::position_of(const Board& root) const {
  Position position = whole->root;
  for (int ply = depth; ply < whole->depth; ++ply) position = advance(position, root, true);
  return position;
}

Split::Split(std::span<PerftCase> cases, const SplitRules& rules, const JobContext& context)
    : itemised_(rules.itemised),
      shard_(rules.shard),
      list_(context.memory / kListShareIsOneIn),
      most_in_a_task_(std::max(kReadAtOnce, context.memory / kListShareIsOneIn / kBytesInATask)) {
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
    const Cut cut =
        subtrees_of(*tree.whole, large || share >= kLeastShare ? share : 0, rules, context);
    tree.depth = cut.depth;
    if (!tree.is_cut()) tree.slices = cut.subtrees.size();
    add_our_share(tree, cut.subtrees, blocks_before);
    // A tree of no depth comes with the statistics of its move, which only one shard may show.
    if (tree.subtrees.size() == 0) tree.whole->counts = {};
  }
  std::erase_if(trees_, [](const Tree& tree) { return tree.subtrees.size() == 0; });
}

void Split::add_our_share(Tree& tree, const Subtrees& subtrees, std::uint64_t& blocks_before) {
  const std::size_t size = subtrees.size();
  const std::size_t block = size / (kBlocksPerShard * shard_.count) + 1;
  tree.subtrees.begin = list_.size();
  for (std::size_t first = 0; first < size; first += kReadAtOnce) {
    std::vector<Subtree> ours;
    for (std::size_t i = first;
         const Subtree& subtree : subtrees.read(first, std::min(first + kReadAtOnce, size))) {
      tree.paths = saturating_add(tree.paths, subtree.paths);
      if (shard_.owns(blocks_before + i++ / block)) ours.push_back(subtree);
    }
    list_.append(ours);
  }
  tree.subtrees.end = list_.size();
  blocks_before += (size + block - 1) / block;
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
  range.end = std::min(range.end, range.begin + most_in_a_task_);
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
