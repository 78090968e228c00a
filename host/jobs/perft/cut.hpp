#pragma once

#include <functional>
#include <vector>

#include "core/board.hpp"
#include "core/count.hpp"

namespace gridmate::jobs {

struct Subtree {
  Board root;
  Count paths = 1;
};

/// The positions at one ply of a tree.
struct Cut {
  int depth = 0;  ///< of the subtrees
  std::vector<Subtree> subtrees;
};

struct CutRules {
  double share = 0;  ///< of the subtrees that a batch may have
  bool merge = true;
  bool itemised = false;
};

/// Chooses the ply, and orders its positions so that neighbours have much in common below them.
Cut cut_tree(const Board& root, int depth, const CutRules& rules,
             const std::function<void()>& pulse);

}  // namespace gridmate::jobs
