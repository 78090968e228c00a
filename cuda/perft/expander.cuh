#pragma once

#include <functional>
#include <span>
#include <vector>

#include "cuda/perft/child_set.cuh"
#include "cuda/perft/frontier.cuh"

namespace gridmate::cuda {

/// Two keys and a spare index.
inline constexpr std::size_t kSortingBytesPerNode =
    2 * sizeof(std::uint64_t) + sizeof(std::uint32_t);

/// Orders a frontier by its roots, and under each root by group_key(). The nodes stay in place.
void order_by_group_key(Frontier& frontier, const Stream& stream);

/// Builds frontiers on the device. It is the Expander of a FrontierWalk.
class Expander {
 public:
  /// Each node gets `figures` totals, which takes merging. `on_work` is called for each child set,
  /// and may throw.
  Expander(const Stream& stream, bool merge, std::size_t figures, std::size_t most_seeds,
           std::function<void()> on_work)
      : stream_(stream),
        merge_(merge),
        figures_(figures),
        most_seeds_(most_seeds),
        on_work_(std::move(on_work)) {}

  bool merges() const { return merge_; }
  bool carries_up() const { return figures_ > 0; }
  std::size_t bytes_per_node() const;
  std::vector<Board> sample(const Frontier& frontier, std::size_t size) const;

  Frontier expand(const Frontier& parents, std::size_t& next_parent, std::size_t capacity,
                  const SliceFilter& slice_filter) const;

  void carry_up(const Frontier& children, const Frontier& parents) const;

 private:
  std::size_t count_positions(const ChildSetView& child_set) const;
  void append(const ChildSetView& child_set, std::size_t positions, Frontier& children) const;

  const Stream& stream_;
  bool merge_;
  std::size_t figures_;
  std::size_t most_seeds_;
  std::function<void()> on_work_;
};

/// Each root is a tree of its own, unless there are `paths`: the roots of a forest all count as
/// root 0. Both must stay in place until the stream has been waited on.
Frontier plant(std::span<const Board> roots, std::span<const SharedCount> paths,
               const Stream& stream);

}  // namespace gridmate::cuda
