#pragma once

#include "cuda/search/mate_finder.cuh"
#include "cuda/stream/steps.cuh"
#include "cuda/stream/workspace.cuh"

namespace gridmate::cuda::stream {

/// The steps of a chunk that the host must wait for: it makes them itself, or steers them.
class Searches {
 public:
  Searches(const View& view, Workspace& space, const HostSearches& host)
      : view_(view), space_(space), host_(host) {}

  /// After the quick proofs. It also backdates dead games.
  void decide_winnability();

  void find_mates(MateFinder& finder, int max_moves);
  void probe_tablebase();

 private:
  std::uint32_t list(Question question);
  std::span<const Position> fetch(Question question);
  const Decision* send(const std::vector<winnability::Decision>& found);

  const View& view_;
  Workspace& space_;
  const HostSearches& host_;
};

}  // namespace gridmate::cuda::stream
