#pragma once

#include "core/board/board.hpp"
#include "core/perft/count.hpp"
#include "core/perft/slice.hpp"
#include "host/system/job_context.hpp"
#include "host/system/spill_array.hpp"

namespace gridmate::jobs {

/// A position below a tree's root with all its paths, or the root with a slice of them.
struct Subtree {
  Board root;
  Count paths = 1;
  Slice slice{};
};

using Subtrees = system::SpillArray<Subtree>;

/// The positions at one ply of a tree, or its slices.
struct Cut {
  int depth = 0;  ///< of the subtrees
  Subtrees subtrees;
};

struct CutRules {
  double share = 0;  ///< of the subtrees that a batch may have
  bool merge = true;
  bool itemised = false;
};

/// Slices by the keys at one `ply`, with about equal numbers of paths.
Cut slice_tree(const Board& root, int depth, int ply, double share, const JobContext& context);

/// Chooses the ply, and orders its positions so that neighbours have much in common below them.
/// The cut is the same in any memory, since shards and resumed runs must agree on it: a ply that
/// does not fit is made in sorted runs on disk.
Cut cut_tree(const Board& root, int depth, const CutRules& rules, const JobContext& context);

}  // namespace gridmate::jobs
