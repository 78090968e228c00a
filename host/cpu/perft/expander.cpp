#include "host/cpu/perft/expander.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>

#include "host/cpu/perft/tuning.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::cpu {
namespace {

/// Gives runs of the parents from `first` on to a `new_worker()` for each thread. A run ends with a
/// group, unless that has more than `most_parents`. Returns the first parent that was left.
template <class NewWorker>
std::size_t share_out(const Frontier& parents, std::size_t first, std::size_t most_parents,
                      const Expander::Pulse& pulse, const NewWorker& new_worker) {
  const std::size_t grain = std::min(
      {perft_tuning::kParentsATask, parents.size() / thread_count() / 4 + 1, most_parents});
  std::mutex mutex;
  std::size_t next = first;
  bool stopped = false;
  const auto take_parents = [&] {
    const std::scoped_lock lock(mutex);
    const std::size_t begin = next;
    if (stopped || begin == parents.size()) return std::pair(begin, begin);
    stopped = true;  // for the other threads, if this throws
    if (begin > first && !pulse(begin)) return std::pair(begin, begin);
    stopped = false;
    next = parents.end_of_group(std::min(begin + grain, parents.size()) - 1,
                                begin + grain + most_parents);
    return std::pair(begin, next);
  };
  on_each_thread([&] {
    auto worker = new_worker();
    for (auto range = take_parents(); range.first < range.second; range = take_parents())
      worker.add_children(parents, range.first, range.second);
    worker.flush();
  });
  return next;
}

}  // namespace

std::vector<Board> Expander::sample(const Frontier& frontier, std::size_t size) {
  std::vector<Board> boards(std::min(size, frontier.size()));
  for (std::size_t i = 0; i < boards.size(); ++i)
    boards[i] = frontier[i * frontier.size() / boards.size()].board;
  return boards;
}

std::size_t Expander::stream(const Frontier& parents, std::size_t first,
                             const SliceFilter& slice_filter,
                             const std::function<ChildSet::Take()>& new_taker,
                             const Pulse& pulse) const {
  const std::size_t capacity =
      std::min({memory_ / thread_count() / ChildSet::bytes_per_node(carries_up()),
                merge_ ? perft_tuning::kMostChildSetNodes : 2 * perft_tuning::kChildSetNodes,
                2 * (parents.size() * perft_tuning::kMostChildrenOfAParent + kMaxMoves)});
  return share_out(parents, first, capacity / perft_tuning::kFewChildrenOfAParent + 1, pulse,
                   [&] { return ChildSet(capacity, merge_, slice_filter, new_taker()); });
}

void Expander::run_pass(const Frontier& parents, const RestOfWalk& end,
                        const DistinctPass& distinct_pass, PositionSet& set,
                        const Pulse& pulse) const {
  // A quarter is for the boards of a group.
  const std::size_t memory =
      std::min(memory_ / thread_count(),
               parents.size() * perft_tuning::kMostChildrenOfAParent * Armies::kBytesPerArmy * 4);
  const std::size_t most_parents =
      std::min(memory / 4 / sizeof(Board) + 1, perft_tuning::kMostChildSetNodes);
  share_out(parents, 0, most_parents, pulse,
            [&] { return DistinctCounter(distinct_pass, end, memory / 4 * 3, set); });
}

Frontier Expander::expand(const Frontier& parents, std::size_t& next_parent, std::size_t capacity,
                          const SliceFilter& slice_filter) const {
  capacity = std::min(capacity, merge_ ? Frontier::kMostNodes
                                       : perft_tuning::kUnmergedNodesAThread * thread_count());
  std::mutex mutex;
  const std::size_t expected =
      std::min(capacity, parents.size() * perft_tuning::kMostChildrenOfAParent) / thread_count();
  std::deque<NodeBlocks> parts;
  std::atomic<std::size_t> bytes = 0;
  const auto new_taker = [&]() -> ChildSet::Take {
    const std::scoped_lock lock(mutex);
    return [&, &part = parts.emplace_back(expected)](const Children& children) {
      bytes += children.nodes.size() * bytes_per_node() + children.links.size_bytes();
      part.append(children.nodes, children.links);
    };
  };
  next_parent = stream(parents, next_parent, slice_filter, new_taker, [&](std::size_t /*next*/) {
    on_work_();
    return bytes < capacity * bytes_per_node();
  });
  return {std::move(parts), figures_};
}

}  // namespace gridmate::cpu
