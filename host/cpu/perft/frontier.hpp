#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "core/backend.hpp"
#include "core/perft/merge_index.hpp"
#include "core/perft/shared_count.hpp"
#include "host/cpu/page_array.hpp"

namespace gridmate::cpu {

/// The distinct positions of one ply, each with the number of paths to it. They stand in about the
/// order in which they were found, so neighbours are alike and share many of their children.
struct Frontier {
  static constexpr std::size_t kBytesPerNode = sizeof(Board) + sizeof(SharedCount);

  explicit Frontier(std::size_t capacity) : boards(capacity), paths(capacity) {}

  explicit Frontier(const Board& root) : Frontier(1) {
    boards[0] = root;
    paths[0] = 1;
    nodes = 1;
  }

  explicit Frontier(const Forest& forest) : Frontier(forest.roots.size()) {
    std::ranges::copy(forest.roots, boards.data());
    std::ranges::copy(forest.paths, paths.data());
    nodes = forest.roots.size();
  }

  std::size_t size() const { return nodes; }
  std::size_t bytes() const { return nodes * kBytesPerNode; }

  PageArray<Board> boards;
  PageArray<SharedCount> paths;
  std::size_t nodes = 0;
};

/// Builds frontiers on all threads, for walk_frontier().
struct Expander {
  /// Hears now and then, on any thread, the share of the parents that is done. It may throw.
  std::function<void(double)> pulse = [](double /*share*/) {};

  static std::size_t bytes_per_node() {
    return Frontier::kBytesPerNode + MergeIndex::kBytesPerNode;
  }

  static void sort_by_kinship(Frontier& frontier);
  Frontier expand(const Frontier& parents, std::size_t& next_parent, std::size_t capacity) const;
};

}  // namespace gridmate::cpu
