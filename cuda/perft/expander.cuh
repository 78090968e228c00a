#pragma once

#include <span>

#include "cuda/perft/frontier.cuh"

namespace gridmate::cuda {

/// Builds frontiers on the device, for walk_frontier(). The host waits only to learn sizes.
class Expander {
 public:
  /// Prepares the current device, once, for all expanders.
  static void load(const Stream& stream);

  Expander(const Stream& stream, bool merge) : stream_(stream), merge_(merge) {}

  std::size_t bytes_per_node() const;

  /// `roots` must stay in place until the stream has been waited on.
  Frontier plant(std::span<const Board> roots) const;

  /// The same for the roots of a forest, which all count as root 0.
  Frontier plant(std::span<const Board> roots, std::span<const SharedCount> paths) const;

  void sort_by_kinship(Frontier& frontier) const;

  Frontier expand(const Frontier& parents, std::size_t& next_parent, std::size_t capacity) const;

 private:
  const Stream& stream_;
  bool merge_;
};

}  // namespace gridmate::cuda
