#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>
#include <unordered_set>

#include "core/engines/backend.hpp"
#include "core/rules/move_list.hpp"
#include "host/cluster/devices.hpp"
#include "host/formats/notation/fen.hpp"
#include "host/perft/tree_counter.hpp"

namespace gridmate::jobs {

/// Takes a share of some things, evenly spaced. Any share but 0 takes the first.
class Sampler {
 public:
  explicit Sampler(double share) : share_(share), credit_(share > 0 ? 1 : 0) {}

  bool takes_next() {
    const bool taken = credit_ >= 1;
    credit_ += share_ - (taken ? 1 : 0);
    return taken;
  }

 private:
  double share_;
  double credit_;
};

/// How much of a job has been counted again.
struct Verified {
  // On the reference:
  std::uint64_t trees = 0;     ///< whole
  std::uint64_t subtrees = 0;  ///< below trees that were cut, or are too large for that
  Count nodes = 0;

  std::uint64_t mismatches = 0;
  std::uint64_t recounted = 0;  ///< subtrees, on another device or the CPU
  std::uint64_t rechecked = 0;  ///< entries of a checkpoint

  Verified& operator+=(const Verified& more) {
    trees += more.trees;
    subtrees += more.subtrees;
    nodes = saturating_add(nodes, more.nodes);
    mismatches += more.mismatches;
    recounted += more.recounted;
    rechecked += more.rechecked;
    return *this;
  }
};

/// How much of a tree one sum stands for.
struct Extent {
  std::size_t subtrees = 1;
  bool is_slice = false;
};

/// The most that the reference is asked to count of one tree: some seconds of its time.
inline constexpr double kMaxNodesOfOneTree = 2.5e8;
inline constexpr double kLargestSlicedTree = 10 * kMaxNodesOfOneTree;

/// Up to this size a tree is taken whole or not at all.
inline constexpr double kSmallTreeNodes = 1e6;

/// Shallow samples see many kinds of position. Only deep ones are merged as a whole tree is.
inline constexpr int kSubtreeDepth = 3;
inline constexpr int kDeepSubtreeDepth = 5;
inline constexpr int kWalksAtOnce = 512;

/// The end of a random path, if the game does not end before it.
inline std::optional<Position> random_walk(Position position, int plies, std::mt19937_64& random) {
  for (; plies > 0; --plies) {
    const MoveList moves(position.board);
    if (moves.size() == 0) return std::nullopt;
    position = play(position, moves[static_cast<int>(random() % moves.size())]);
  }
  return position;
}

inline void count_all(PerftEngine& engine, const PerftRequest& request,
                      std::vector<PerftTree>& trees, const PerftProgress& on_progress) {
  std::vector<PerftTree*> pointers;
  pointers.reserve(trees.size());
  for (PerftTree& tree : trees) pointers.push_back(&tree);
  count_trees(engine, request, pointers, on_progress);
}

/// The first figure on which two counts of a tree differ, with both answers.
inline std::string difference(const PerftTree& ours, const PerftTree& theirs) {
  const auto both = [](std::string_view name, Count a, Count b) {
    return fmt::format("{} is {}, and {} on the reference", name, a, b);
  };
  for (int i = 0; i < kStatisticCount; ++i) {
    if (ours.counts[i] != theirs.counts[i])
      return both(kStatisticNames[i], ours.counts[i], theirs.counts[i]);
  }
  return ours.unique == theirs.unique ? "" : both("unique", ours.unique, theirs.unique);
}

/// `root` is that of the first subtree.
inline Diagnostic mismatch_at(const Place& place, const Position& root, int depth, Extent extent,
                              const std::string& difference) {
  std::string others;
  if (extent.subtrees > 1) others = fmt::format(" and the next {} subtrees", extent.subtrees - 1);
  if (extent.is_slice) others = ", in a slice of the tree";
  return {
      "verify",
      fmt::format("at depth {} from {}{}, {}", depth, formats::to_fen(root), others, difference),
      place};
}

/// Counts a seeded sample of a job's work again on the reference. A mismatch is a failed check.
class PerftVerifier {
 public:
  /// Some subtrees of a tree that was cut, or a whole tree.
  struct Group {
    Place place;
    const PerftTree& sum;  ///< with the first subtree's position
    TreePart part;
    double share_of_tree = 0;   ///< 0 for a whole tree
    double work_of_a_root = 0;  ///< in estimated nodes, for all its slices
  };

  PerftVerifier(const PerftRequest& request, JobContext context)
      : request_(request),
        context_(std::move(context)),
        pulse_([this](double /*share*/, double /*nodes*/) { context_.throw_if_stopped(); }),
        reference_(open_backend({.kind = BackendKind::kReference})),
        reference_engine_(reference_->perft_engine()),
        deep_credit_(-kSmallTreeNodes) {}

  /// `engine` has counted the groups, and counts any sampled subtrees for comparison.
  void verify(std::span<const Group> groups, PerftEngine& engine) {
    Sample whole;
    for (const Group& group : groups) {
      const auto nodes = static_cast<double>(group.sum.counts[kNodes]);
      const double wanted = std::min(request_.verify * nodes, kMaxNodesOfOneTree);
      if (group.share_of_tree > 0) {
        verify_part(group, engine);
      } else if (wanted < nodes && nodes > kSmallTreeNodes && group.sum.depth > kSubtreeDepth) {
        sample_subtrees(group, wanted, engine);
      } else if (small_trees_.takes_next()) {
        whole.trees.push_back(group.sum);
        whole.places.push_back(group.place);
      }
    }
    compare(whole, request_);
    verified_.trees += whole.trees.size();
  }

  /// Checks the paths that lead to a cut, unless they are too many.
  void verify_cut(const Place& place, const PerftTree& top) {
    if (static_cast<double>(top.counts[kNodes]) <= kMaxNodesOfOneTree)
      compare({{top}, {place}}, {});
  }

  Verified take_verified() { return std::exchange(verified_, {}); }

 private:
  struct Sample {
    std::vector<PerftTree> trees;
    std::vector<Place> places;  ///< for each tree
  };

  void verify_part(const Group& group, PerftEngine& engine) {
    const auto nodes = static_cast<double>(group.sum.counts[kNodes]);
    const double wanted =
        std::min(request_.verify * nodes, kMaxNodesOfOneTree * group.share_of_tree);
    // For any slice, the reference walks the whole top of the tree.
    const bool is_dear = !group.part.slices.empty() && group.work_of_a_root > kLargestSlicedTree;
    if (wanted < nodes || is_dear) {
      allowance_ += wanted;
      allowance_ -= sample_subtrees(group, allowance_, engine);
      allowance_ = std::min(allowance_, 0.0);  // what a group has too few positions for lapses
      return;
    }
    PerftTree again = group.sum;
    count_part(*reference_engine_, request_, group.part, again, pulse_);
    const Extent extent{group.part.forest.roots.size(), !group.part.slices.empty()};
    verified_ += {.subtrees = extent.subtrees, .nodes = again.counts[kNodes]};
    report_difference(group.place, group.sum, again, extent);
  }

  /// Returns the nodes that it has checked.
  double sample_subtrees(const Group& group, double nodes, PerftEngine& engine) {
    const PerftRequest request{.statistics = request_.statistics, .merge = request_.merge};
    const std::span<const Board> roots = group.part.forest.roots;
    const auto board_hash = [](const Board& board) { return hash(board); };
    std::unordered_set<Board, decltype(board_hash)> seen;
    double checked = 0;
    while (checked < nodes) {
      const bool deep = deep_credit_ > 0 && group.sum.depth > kDeepSubtreeDepth;
      const int depth = deep ? kDeepSubtreeDepth : std::min(group.sum.depth, kSubtreeDepth);
      const double wanted = std::min<double>(std::ceil((nodes - checked) / estimated_nodes(depth)),
                                             deep ? 1 : kWalksAtOnce);
      Sample sample;
      for (int walk = 0; walk < kWalksAtOnce && static_cast<double>(sample.trees.size()) < wanted;
           ++walk) {
        Position start = group.sum.root;
        start.board = roots[random_() % roots.size()];
        const std::optional<Position> root = random_walk(start, group.sum.depth - depth, random_);
        if (root && seen.insert(root->board).second) sample.trees.push_back({*root, depth});
      }
      if (sample.trees.empty()) break;  // the tree has few positions, and they have been seen
      sample.places.assign(sample.trees.size(), group.place);
      count_all(engine, request, sample.trees, pulse_);
      const double compared = compare(sample, request);
      checked += compared;
      deep_credit_ += deep ? -compared : compared;
      verified_.subtrees += sample.trees.size();
    }
    return checked;
  }

  /// Returns the nodes of the sample.
  double compare(const Sample& sample, const PerftRequest& request) {
    std::vector<PerftTree> again = sample.trees;
    count_all(*reference_engine_, request, again, pulse_);
    Count nodes = 0;
    for (std::size_t i = 0; i < again.size(); ++i) {
      nodes = saturating_add(nodes, again[i].counts[kNodes]);
      report_difference(sample.places[i], sample.trees[i], again[i], {});
    }
    verified_ += {.nodes = nodes};
    return static_cast<double>(nodes);
  }

  void report_difference(const Place& place, const PerftTree& ours, const PerftTree& theirs,
                         Extent extent) {
    const std::string found = difference(ours, theirs);
    if (found.empty()) return;
    ++verified_.mismatches;
    context_.fail_check(mismatch_at(place, ours.root, ours.depth, extent, found));
  }

  const PerftRequest& request_;
  JobContext context_;
  PerftProgress pulse_;
  std::unique_ptr<Backend> reference_;
  std::unique_ptr<PerftEngine> reference_engine_;
  std::mt19937_64 random_;
  Sampler small_trees_{request_.verify};
  double allowance_ = 0;  ///< nodes still to be sampled in groups; a sample may overdraw it
  double deep_credit_;    ///< the nodes of shallow samples, less those of deep ones
  Verified verified_;
};

}  // namespace gridmate::jobs
