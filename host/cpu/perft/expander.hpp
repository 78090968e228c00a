#pragma once

#include <functional>

#include "host/cpu/perft/child_set.hpp"
#include "host/cpu/perft/distinct_counter.hpp"

namespace gridmate::cpu {

/// Makes the children of frontiers on all threads. It is the Expander of a FrontierWalk.
class Expander {
 public:
  /// Hears the first parent that no thread has taken yet, from one thread at a time. Returns
  /// whether to go on, or throws.
  using Pulse = std::function<bool(std::size_t next_parent)>;

  /// Each node gets `figures` totals, which takes merging. `memory` is for the threads' child sets.
  /// `on_work` is called now and then, and may throw.
  Expander(bool merge, std::size_t figures, std::size_t memory, std::function<void()> on_work)
      : merge_(merge), figures_(figures), memory_(memory), on_work_(std::move(on_work)) {}

  bool merges() const { return merge_; }
  bool carries_up() const { return figures_ > 0; }
  std::size_t bytes_per_node() const { return Frontier::bytes_per_node(figures_); }

  static void carry_up(const Frontier& children, const Frontier& parents) {
    children.carry_totals_to(parents);
  }

  static std::vector<Board> sample(const Frontier& frontier, std::size_t size);

  Frontier expand(const Frontier& parents, std::size_t& next_parent, std::size_t capacity,
                  const SliceFilter& slice_filter) const;

  /// Hands the children of the parents from `first` on to a `new_taker()` for each thread, and
  /// keeps none. Returns the first parent that was left.
  std::size_t stream(const Frontier& parents, std::size_t first, const SliceFilter& slice_filter,
                     const std::function<ChildSet::Take()>& new_taker, const Pulse& pulse) const;

  /// Adds the distinct children of a walk's last frontier to `set`.
  void run_pass(const Frontier& parents, const RestOfWalk& end, const DistinctPass& distinct_pass,
                PositionSet& set, const Pulse& pulse) const;

 private:
  bool merge_;
  std::size_t figures_;
  std::size_t memory_;
  std::function<void()> on_work_;
};

}  // namespace gridmate::cpu
