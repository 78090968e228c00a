#include "host/jobs/perft/verifier.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "core/move_list.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/formats/table.hpp"
#include "host/jobs/backends.hpp"
#include "host/jobs/perft/rows.hpp"
#include "host/jobs/perft/tree_counter.hpp"

namespace gridmate::jobs {
namespace {

/// The most that the reference is asked to count of one tree: some seconds of its time.
constexpr double kMaxNodesOfOneTree = 2.5e8;

/// Up to this size a tree is taken whole or not at all.
constexpr double kSmallTreeNodes = 1e6;

constexpr int kSubtreeDepth = 3;
constexpr int kWalksAtOnce = 512;

/// The end of a random path, if the game does not end before it.
std::optional<Position> random_walk(Position position, int plies, std::mt19937_64& random) {
  for (; plies > 0; --plies) {
    const MoveList moves(position.board);
    if (moves.size() == 0) return std::nullopt;
    position = play(position, moves[static_cast<int>(random() % moves.size())]);
  }
  return position;
}

void count_all(PerftEngine& engine, const PerftRequest& request, std::vector<PerftTree>& trees) {
  std::vector<PerftTree*> pointers;
  pointers.reserve(trees.size());
  for (PerftTree& tree : trees) pointers.push_back(&tree);
  count_trees(engine, request, pointers);
}

/// The first figure on which two counts of a tree differ, with both answers.
std::string difference(const PerftTree& ours, const PerftTree& theirs) {
  const auto both = [](std::string_view name, Count a, Count b) {
    return std::string(name) + " is " + formats::to_decimal(a) + ", and " + formats::to_decimal(b) +
           " on the reference";
  };
  for (int i = 0; i < kStatisticCount; ++i) {
    if (ours.counts[i] != theirs.counts[i])
      return both(kStatisticNames[i], ours.counts[i], theirs.counts[i]);
  }
  return ours.unique == theirs.unique ? "" : both("unique", ours.unique, theirs.unique);
}

}  // namespace

PerftVerifier::PerftVerifier(const PerftRequest& request, MessageSink report_mismatch)
    : request_(request),
      report_mismatch_(std::move(report_mismatch)),
      reference_(open_backend({.kind = BackendKind::kReference})),
      reference_engine_(reference_->perft_engine()) {}

void PerftVerifier::verify(std::span<const PerftCase> cases, PerftEngine& engine) {
  Sample whole;
  for (const PerftCase& item : cases) {
    for (const PerftTree& tree : item.trees) {
      const auto nodes = static_cast<double>(tree.counts[kNodes]);
      const double wanted = std::min(request_.verify * nodes, kMaxNodesOfOneTree);
      if (wanted < nodes && nodes > kSmallTreeNodes && tree.depth > kSubtreeDepth) {
        sample_subtrees(tree, item, wanted, engine);
        continue;
      }
      if (credit_ >= 1) {
        credit_ -= 1;
        whole.trees.push_back(tree);
        whole.cases.push_back(&item);
      }
      credit_ += request_.verify;
    }
  }
  compare(whole, request_);
  verified_.trees += whole.trees.size();
}

void PerftVerifier::sample_subtrees(const PerftTree& tree, const PerftCase& item, double nodes,
                                    PerftEngine& engine) {
  const PerftRequest request{.statistics = request_.statistics, .merge = request_.merge};
  const auto board_hash = [](const Board& board) { return hash(board); };
  std::unordered_set<Board, decltype(board_hash)> seen;
  const Count before = verified_.nodes;
  const auto left = [&] { return nodes - static_cast<double>(verified_.nodes - before); };
  while (left() > 0) {
    const double wanted =
        std::min<double>(std::ceil(left() / estimated_nodes(kSubtreeDepth)), kWalksAtOnce);
    Sample sample;
    for (int walk = 0; walk < kWalksAtOnce && static_cast<double>(sample.trees.size()) < wanted;
         ++walk) {
      const std::optional<Position> root =
          random_walk(tree.root, tree.depth - kSubtreeDepth, random_);
      if (root && seen.insert(root->board).second) sample.trees.push_back({*root, kSubtreeDepth});
    }
    if (sample.trees.empty()) return;  // the tree has few positions, and they have been seen
    sample.cases.assign(sample.trees.size(), &item);
    count_all(engine, request, sample.trees);
    compare(sample, request);
    verified_.subtrees += sample.trees.size();
  }
}

void PerftVerifier::compare(const Sample& sample, const PerftRequest& request) {
  std::vector<PerftTree> again = sample.trees;
  count_all(*reference_engine_, request, again);
  for (std::size_t i = 0; i < again.size(); ++i) {
    const PerftTree& tree = sample.trees[i];
    verified_.nodes = saturating_add(verified_.nodes, again[i].counts[kNodes]);
    const std::string found = difference(tree, again[i]);
    if (found.empty()) continue;
    ++verified_.mismatches;
    report_mismatch_(sample.cases[i]->place() + ": verify: at depth " + std::to_string(tree.depth) +
                     " from " + formats::to_fen(tree.root) + ", " + found);
  }
}

}  // namespace gridmate::jobs
