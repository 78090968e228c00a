#include "host/perft/tasks/split.hpp"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <queue>
#include <tuple>

#include "core/board/board.hpp"
#include "core/perft/count.hpp"
#include "core/rules/move_list.hpp"
#include "core/rules/play.hpp"
#include "host/cpu/perft/last_plies.hpp"
#include "host/perft/request.hpp"

namespace gridmate::jobs {
namespace {

/// The positions at one ply of a tree, or its slices.
struct Cut {
  int depth = 0;  ///< of the subtrees
  Subtrees subtrees;
};

// The trees of a batch each have a `share` of these two. Cutting a ply deeper would gain two ranks
// a little, but take gigabytes on the lead and keep all devices waiting.
constexpr double kEnoughSubtrees = 1024;
constexpr double kMostSubtrees = 1 << 21;

/// Merging before the cut is complete, and after it only within a task: so cut as late as can be.
constexpr int kDepthInAForest = 3;

/// A subtree with a count of its own need only be quick to count again.
constexpr int kDepthOnItsOwn = 6;

/// A run is sorted at once, so it is no longer than that takes a moment for.
constexpr std::size_t kLongestRun = 1 << 20;

/// Positions with a child in common have the same waiter's men, unless one was captured. The
/// planes come last only to make the order the same in every run.
bool precedes(const Subtree& a, const Subtree& b) {
  const auto key = [](const Board& board) {
    const Bitboard men = board.pieces<Side::kWaiter>();
    return std::tuple(men & board.pawns(), men, board.mover, board.special, board.diagonal,
                      board.straight);
  };
  return key(a.root) < key(b.root);
}

/// The positions of one ply, as runs that are each in order.
class SortedRuns {
 public:
  SortedRuns(bool merge, const JobContext& context)
      : merge_(merge), context_(context), all_(context.memory / kListShareIsOneIn) {}

  /// Until they are joined, a position counts once for each run that it is in.
  std::size_t size() const { return all_.size(); }

  /// Empties `run`.
  void add(std::vector<Subtree>& run) {
    if (run.empty()) return;
    tbb::parallel_sort(run, precedes);
    std::size_t size = 1;
    for (const Subtree& next : std::span(run).subspan(1)) {
      if (!absorbs(run[size - 1], next)) run[size++] = next;
    }
    all_.append(std::span(run).first(size));
    ends_.push_back(all_.size());
    run.clear();
  }

  /// Makes one run of them.
  Subtrees& join() {
    if (ends_.size() <= 1) return all_;
    std::vector<Reader> readers;
    const auto later = [&](std::size_t a, std::size_t b) {
      return precedes(readers[b].block.back(), readers[a].block.back());
    };
    std::priority_queue<std::size_t, std::vector<std::size_t>, decltype(later)> heads(later);
    for (std::size_t run = 0; run < ends_.size(); ++run) {
      refill(readers.emplace_back(Reader{run == 0 ? 0 : ends_[run - 1], ends_[run]}));
      heads.push(run);
    }

    Subtrees joined(context_.memory / kListShareIsOneIn);
    std::vector<Subtree> block;
    while (!heads.empty()) {
      const std::size_t run = heads.top();
      heads.pop();
      const Subtree next = readers[run].block.back();
      readers[run].block.pop_back();
      if (refill(readers[run])) heads.push(run);
      if (!block.empty() && absorbs(block.back(), next)) continue;
      if (block.size() == kBlock) joined.append(std::exchange(block, {}));
      block.push_back(next);
    }
    joined.append(block);
    ends_ = {joined.size()};
    return all_ = std::move(joined);
  }

 private:
  static constexpr std::size_t kBlock = 256;

  struct Reader {
    std::size_t next;
    std::size_t end;
    std::vector<Subtree> block{};  ///< the last first
  };

  bool absorbs(Subtree& kept, const Subtree& next) const {
    if (!merge_ || kept.root != next.root) return false;
    kept.paths = saturating_add(kept.paths, next.paths);
    return true;
  }

  /// Returns whether the run has more.
  bool refill(Reader& reader) const {
    if (!reader.block.empty()) return true;
    context_.throw_if_stopped();
    reader.block = all_.read(reader.next, std::min(reader.next + kBlock, reader.end));
    reader.next += reader.block.size();
    std::ranges::reverse(reader.block);
    return !reader.block.empty();
  }

  bool merge_;
  const JobContext& context_;
  Subtrees all_;
  std::vector<std::size_t> ends_;
};

/// Nothing if it has more than `most` positions.
std::optional<Subtrees> next_ply(const Subtrees& ply, std::size_t most, bool merge,
                                 const JobContext& context) {
  constexpr std::size_t kParentsAtOnce = 256;
  const std::size_t run_size = std::min(kLongestRun, context.memory / 4 / sizeof(Subtree));
  SortedRuns runs(merge, context);
  std::vector<Subtree> run;
  for (std::size_t first = 0; first < ply.size(); first += kParentsAtOnce) {
    context.advance({0});
    for (const Subtree& parent : ply.read(first, std::min(first + kParentsAtOnce, ply.size()))) {
      for (const Move move : MoveList(parent.root))
        run.push_back({play(parent.root, move), parent.paths});
    }
    if (run.size() >= run_size) runs.add(run);
    if (runs.size() > most + most / 2 && runs.join().size() > most) return std::nullopt;
  }
  runs.add(run);
  if (runs.join().size() > most) return std::nullopt;
  return std::move(runs.join());
}

/// A narrow tree has fewer cells than games, so that is the most slices that a tree gets.
std::size_t games_for(int depth, double share) {
  constexpr int kMostGamesLog = 18;
  constexpr double kFewestGames = 16;
  const auto games = static_cast<double>(1 << std::min(2 * depth - 4, kMostGamesLog));
  return static_cast<std::size_t>(std::max(games * share, kFewestGames));
}

/// Slices by the keys at one `ply`, with about equal numbers of paths.
Cut slice_tree(const Board& root, int depth, int ply, double share, const JobContext& context) {
  const Cells cells({}, {&root, 1}, ply, games_for(depth, share));
  Cut cut{depth, Subtrees(context.memory / kListShareIsOneIn)};
  for (std::size_t cell = 0; cell < cells.size(); ++cell)
    cut.subtrees.append(std::array{Subtree{.root = root, .slice = cells.slice(cell, cell + 1)}});
  return cut;
}

/// Chooses the ply, and orders its positions so that neighbours have much in common below them.
/// The cut is the same in any memory, since shards and resumed runs must agree on it: a ply that
/// does not fit is made in sorted runs on disk.
Cut cut_tree(const Board& root, int depth, double share, const SplitRules& rules,
             const JobContext& context) {
  const auto enough = static_cast<std::size_t>(kEnoughSubtrees * share);
  const auto most = static_cast<std::size_t>(kMostSubtrees * share);
  const int deepest = rules.merge && !rules.itemised ? kDepthInAForest : kDepthOnItsOwn;
  Cut cut{depth, Subtrees(sizeof(Subtree))};
  cut.subtrees.append(std::array{Subtree{root}});
  // A subtree keeps a ply at least, because statistics are about the last move.
  while (cut.depth > 1 && (cut.depth > deepest || cut.subtrees.size() < enough)) {
    std::optional<Subtrees> children = next_ply(cut.subtrees, most, rules.merge, context);
    if (!children) break;
    cut = {cut.depth - 1, std::move(*children)};
  }
  return cut;
}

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
  if (share > 0 && rules.cut) return cut_tree(root, tree.depth, share, rules, context);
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
