#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/perft/frontier_walk.hpp"
#include "cuda/perft/child_set.cuh"

namespace gridmate::cuda {

/// What becomes of the last ply of a walk, which is never stored.
struct LastPly {
  /// `is_portion`: see RestOfWalk.
  std::function<void(const ChildSet& child_set, bool is_portion, const Stream& stream)> take;
  std::size_t bytes_per_seed = 0;  ///< that take() needs

  /// Asked now and then, when all that was taken comes first in the main stream.
  std::function<bool()> wants_more = [] { return true; };
};

/// Walks frontiers on a device.
struct DeviceWalk {
  const Stream& stream;

  /// Child sets of the last ply go to the two streams in turn, so that one is made while the other
  /// is counted. They may be the same stream.
  const Stream& second_stream;

  bool merge = true;
  std::size_t figures = 0;  ///< the totals of each node, if they are carried up
  std::function<void(double share)> report;

  /// Returns the fill of the walk, or nothing as soon as no more is wanted.
  std::optional<double> run(std::shared_ptr<const Frontier> roots, RestOfWalk leg,
                            const LastPly& last_ply) const;
};

}  // namespace gridmate::cuda
