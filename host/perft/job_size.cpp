#include "host/perft/tree_counter.hpp"

#include <algorithm>
#include <cmath>

#include "host/perft/tasks/split.hpp"

namespace gridmate::jobs {

Workload workload_of_nodes(double nodes) {
  constexpr double kNodesASecond = 7e9;
  const double seconds = nodes / kNodesASecond;
  return {.on_cpu = seconds, .on_gpu = seconds / kThreadsLikeAGpu};
}

Workload workload_of_cases(std::span<const PerftCase> cases, const PerftRequest& request,
                           int times) {
  constexpr int kDepthThatMerges = 7;
  constexpr double kGainOfMerging = 7;
  const bool merges = request.merge && !request.statistics && !request.unique;
  double nodes = 0;
  for (const PerftCase& item : cases) {
    const int depth = item.depth.value_or(0);
    double found = 0;
    for (const PerftTree& tree : item.trees) found += std::pow(guess_branching(tree), tree.depth);
    // A tree that starts narrow mostly widens.
    nodes += std::max(found, item.trees.empty() ? 0 : estimated_nodes(depth)) /
             (merges && depth >= kDepthThatMerges ? kGainOfMerging : 1);
  }
  return workload_of_nodes(times * nodes);
}

Workload workload_of_suite(const formats::LikelyText& text, int depth) {
  constexpr double kLineBytes = 64;
  constexpr double kNodesLikeALine = 9000;  // a thread counts them while it reads and writes one
  constexpr double kShareOfFeeding = 1.0 / 20;
  const double lines = text.bytes / kLineBytes;
  Workload work = workload_of_nodes(lines * (kNodesLikeALine + estimated_nodes(depth)));
  work.feeding = kShareOfFeeding * workload_of_nodes(lines * kNodesLikeALine).on_cpu;
  work.reading = text.unpacking_seconds;
  work.in_order = text.in_order_seconds;
  return work;
}

}  // namespace gridmate::jobs
