#pragma once

// Cuts the trees of a batch into a list of subtrees. The list depends on nothing but the batch and
// the rules, so that every shard and every resumed run finds the same. Checkpoints number subtrees
// by it: to change it is to change their format.

#include <span>
#include <vector>

#include "core/perft/slice.hpp"
#include "host/cluster/devices.hpp"
#include "host/perft/case.hpp"
#include "host/system/job_context.hpp"
#include "host/system/spill_array.hpp"

namespace gridmate::jobs {

/// Raise it when the list changes: shards and checkpoints of different lists do not add up.
inline constexpr int kSplitVersion = 2;

/// A position below a tree's root with all its paths, or the root with a slice of them.
struct Subtree {
  Board root;
  Count paths = 1;
  Slice slice{};
};

using Subtrees = system::SpillArray<Subtree>;

/// Subtrees that follow each other in the list.
struct SubtreeRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

struct SplitRules {
  bool cut = false;       ///< else each tree is its own only subtree
  bool merge = true;      ///< equal positions stand once, with their multiplicity
  bool itemised = false;  ///< each subtree is to be counted on its own
  Shard shard;            ///< only its subtrees are kept
  bool sliced = false;    ///< a deep tree is cut into slices, whatever `cut` says
  bool statistics = false;
  bool unique = false;
  int version = kSplitVersion;
};

/// About how many moves a position of the tree has.
double guess_branching(const PerftTree& tree);

/// For a job that is done in tasks. Shards share the subtrees only of a job of one position.
SplitRules split_rules(const PerftRequest& request, bool one_position);

class Split {
 public:
  struct Tree {
    const PerftCase* item = nullptr;
    PerftTree* whole = nullptr;
    SubtreeRange subtrees;
    int depth = 0;           ///< of the subtrees
    double branching = 0;    ///< a guess
    Count paths = 0;         ///< to the subtrees of all shards
    std::size_t slices = 1;  ///< of all shards

    double work_of_one() const {
      return __builtin_powi(branching, depth) / static_cast<double>(slices);
    }

    bool is_cut() const { return depth != whole->depth; }
    bool is_sliced() const { return slices > 1; }

    /// A subtree's root. Merged paths differ in the halfmove clock, so below a cut that is 0.
    Position position_of(const Board& root) const;
  };

  /// Subtrees of one tree that are counted as one sum.
  struct Run {
    const Tree* tree = nullptr;
    SubtreeRange subtrees;
  };

  Split(std::span<PerftCase> cases, const SplitRules& rules, const JobContext& context = {});

  std::size_t size() const { return list_.size(); }
  Shard shard() const { return shard_; }
  const std::vector<Tree>& trees() const { return trees_; }
  std::vector<Subtree> read(SubtreeRange range) const { return list_.read(range.begin, range.end); }
  Subtree at(std::size_t number) const { return list_.read(number, number + 1)[0]; }
  std::vector<Run> runs(SubtreeRange range) const;

  /// In estimated nodes.
  double work(SubtreeRange range) const;

  /// The start of `range` that makes about that much work: one subtree at least, and no more than
  /// a task has memory for.
  SubtreeRange front(SubtreeRange range, double work) const;

 private:
  void add_our_share(Tree& tree, const Subtrees& subtrees, std::uint64_t& blocks_before);
  std::span<const Tree> trees_in(SubtreeRange range) const;

  bool itemised_;
  Shard shard_;
  std::vector<Tree> trees_;
  Subtrees list_;
  std::size_t most_in_a_task_;
};

}  // namespace gridmate::jobs
