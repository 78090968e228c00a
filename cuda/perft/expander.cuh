#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cuda/perft/child_set.cuh"

namespace gridmate::cuda {

/// Builds frontiers on the device. It is the Expander of a FrontierWalk.
class Expander {
 public:
  /// `on_work` is called for each child set, and may throw.
  Expander(const Stream& stream, bool merge, std::size_t most_seeds, std::function<void()> on_work)
      : stream_(stream), merge_(merge), most_seeds_(most_seeds), on_work_(std::move(on_work)) {}

  bool merges() const { return merge_; }
  std::size_t bytes_per_node() const;
  std::vector<Board> sample(const Frontier& frontier, std::size_t size) const;

  Frontier expand(const Frontier& parents, std::size_t& next_parent, std::size_t capacity,
                  const SliceFilter& slice_filter) const;

 private:
  void append(const ChildSetView& child_set, Frontier& children) const;

  const Stream& stream_;
  bool merge_;
  std::size_t most_seeds_;
  std::function<void()> on_work_;
};

/// Each root is a tree of its own, unless there are `paths`: the roots of a forest all count as
/// root 0. Both must stay in place until the stream has been waited on.
Frontier plant(std::span<const Board> roots, std::span<const SharedCount> paths,
               const Stream& stream);

}  // namespace gridmate::cuda
