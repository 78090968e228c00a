#pragma once

#include <set>
#include <unordered_map>

#include "host/perft/audit/listed_subtree.hpp"
#include "host/system/job_context.hpp"

namespace gridmate::jobs {

/// Checks that listed subtrees are the positions at one ply of their tree, each with the paths that
/// lead to it. It finds them by itself, so it checks the cut, and fits a list of any version.
class CutCheck {
 public:
  explicit CutCheck(const JobContext& context) : context_(context) {}

  /// In the order of the list. `origin` is that of the subtree.
  void take(const ListedSubtree& subtree, const ListedSubtree::Origin& origin);
  void finish();

  /// The positions and depths that it has seen trees of.
  std::uint64_t cases() const { return cases_; }

 private:
  struct BoardHash {
    std::size_t operator()(const Board& board) const { return hash(board); }
  };
  using Ply = std::unordered_map<Board, Count, BoardHash>;

  void begin_tree();
  void end_tree();
  void end_case();
  void fail(const Place& place, std::string cause) const;

  const JobContext& context_;
  ListedSubtree::Origin origin_;
  Place place_;                      ///< of the tree's first row
  std::optional<Position> example_;  ///< on the ply of the cut, if the tree has one
  Ply unlisted_;                     ///< the paths that no row has claimed yet
  std::set<std::string> moves_;      ///< of the case, that have a tree
  std::uint64_t cases_ = 0;
};

}  // namespace gridmate::jobs
