#include "host/jobs/perft/cut.hpp"

#include <tbb/parallel_sort.h>

#include <optional>
#include <tuple>

#include "core/move_list.hpp"
#include "host/cpu/perft/frontier.hpp"
#include "host/cpu/perft/tuning.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::jobs {
namespace {

// The trees of a batch share these two.
constexpr double kEnoughSubtrees = 1024;
constexpr double kMostSubtrees = 1 << 21;

/// Merging before the cut is complete, and after it only within a task: so cut as late as can be.
constexpr int kDepthInAForest = 3;

/// A subtree that is counted on its own merges with no other, and need only be quick.
constexpr int kDepthOnItsOwn = 6;

/// Each gives nothing if the next ply has more than `most` positions.
std::optional<cpu::Frontier> merged_children(const cpu::Frontier& parents, std::size_t most) {
  // With this to spare, whether a ply fits does not depend on the threads.
  const std::size_t gaps = (cpu::thread_count() + 1) * cpu::perft_tuning::kNodeBlock;
  std::size_t next_parent = 0;
  cpu::Frontier children = cpu::Expander().expand(parents, next_parent, most + gaps);
  if (next_parent < parents.size() || children.size() > most) return std::nullopt;
  return children;
}

std::optional<cpu::Frontier> all_children(const cpu::Frontier& parents, std::size_t most) {
  cpu::Frontier children(most + kMaxMoves);
  for (const Board& parent : std::span(parents.boards.data(), parents.size())) {
    for (const Move move : MoveList(parent)) {
      children.boards[children.nodes] = play(parent, move);
      children.paths[children.nodes++] = 1;
    }
    if (children.size() > most) return std::nullopt;
  }
  return children;
}

/// Positions with a child in common have the same waiter's men, unless one was captured. The
/// planes come last only to make the order the same in every run.
std::vector<Subtree> in_order(const cpu::Frontier& frontier) {
  struct Key {
    Bitboard pawns;
    Bitboard men;
    std::uint64_t rest;
    std::uint32_t node;
  };
  std::vector<Key> keys(frontier.size());
  for (std::uint32_t node = 0; node < keys.size(); ++node) {
    const Board& board = frontier.boards[node];
    const Bitboard men = board.pieces<Side::kWaiter>();
    keys[node] = {men & board.pawns(), men, board.mover, node};
  }
  const auto planes = [&](const Key& key) {
    const Board& board = frontier.boards[key.node];
    return std::tie(board.special, board.diagonal, board.straight);
  };
  tbb::parallel_sort(keys, [&](const Key& a, const Key& b) {
    if (a.pawns != b.pawns) return a.pawns < b.pawns;
    if (a.men != b.men) return a.men < b.men;
    return a.rest != b.rest ? a.rest < b.rest : planes(a) < planes(b);
  });
  std::vector<Subtree> subtrees;
  subtrees.reserve(keys.size());
  for (const Key& key : keys)
    subtrees.push_back({frontier.boards[key.node], frontier.paths[key.node].value()});
  return subtrees;
}

}  // namespace

Cut cut_tree(const Board& root, int depth, const CutRules& rules,
             const std::function<void()>& pulse) {
  const auto enough = static_cast<std::size_t>(kEnoughSubtrees * rules.share);
  const auto most = static_cast<std::size_t>(kMostSubtrees * rules.share);
  const int deepest = rules.merge && !rules.itemised ? kDepthInAForest : kDepthOnItsOwn;
  cpu::Frontier frontier(root);
  // A subtree keeps a ply at least, because statistics are about the last move.
  for (; depth > 1 && (depth > deepest || frontier.size() < enough); --depth) {
    pulse();
    std::optional<cpu::Frontier> children =
        rules.merge ? merged_children(frontier, most) : all_children(frontier, most);
    if (!children) break;
    frontier = std::move(*children);
  }
  return {depth, in_order(frontier)};
}

}  // namespace gridmate::jobs
