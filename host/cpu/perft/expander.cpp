#include "host/cpu/perft/expander.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>

#include "host/cpu/perft/tuning.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::cpu {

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
  const std::size_t threads = thread_count();
  const std::size_t capacity =
      std::min({memory_ / threads / ChildSet::kBytesPerNode,
                merge_ ? perft_tuning::kMostBroodNodes : 2 * perft_tuning::kBroodNodes,
                2 * (parents.size() * perft_tuning::kMostChildrenOfAParent + kMaxMoves)});
  const std::size_t most_parents = capacity / perft_tuning::kFewChildrenOfAParent + 1;
  const std::size_t grain =
      std::min({perft_tuning::kParentsATask, parents.size() / threads / 4 + 1, most_parents});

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
    ChildSet child_set(capacity, merge_, slice_filter, new_taker());
    for (auto range = take_parents(); range.first < range.second; range = take_parents())
      child_set.add_children(parents, range.first, range.second);
    child_set.flush();
  });
  return next;
}

Frontier Expander::expand(const Frontier& parents, std::size_t& next_parent, std::size_t capacity,
                          const SliceFilter& slice_filter) const {
  capacity = std::min(capacity, merge_ ? Frontier::kMostNodes
                                       : perft_tuning::kUnmergedNodesAThread * thread_count());
  std::mutex mutex;
  const std::size_t expected =
      std::min(capacity, parents.size() * perft_tuning::kMostChildrenOfAParent) / thread_count();
  std::deque<NodeBlocks> parts;
  std::atomic<std::size_t> size = 0;
  const auto new_taker = [&]() -> ChildSet::Take {
    const std::scoped_lock lock(mutex);
    return [&size, &part = parts.emplace_back(expected)](std::span<const Node> children,
                                                         auto /*ends*/) {
      size += children.size();
      part.append(children);
    };
  };
  next_parent = stream(parents, next_parent, slice_filter, new_taker, [&](std::size_t /*next*/) {
    on_work_();
    return size < capacity;
  });
  return Frontier(std::move(parts));
}

}  // namespace gridmate::cpu
