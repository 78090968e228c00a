#pragma once

#include <algorithm>
#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <functional>
#include <span>
#include <vector>

#include "core/perft/merge_index.hpp"
#include "cuda/attack_tables.cuh"
#include "cuda/perft/child_set.cuh"
#include "cuda/perft/frontier.cuh"
#include "cuda/perft/tuning.cuh"

namespace gridmate::cuda {

/// Two keys and a spare index.
inline constexpr std::size_t kSortingBytesPerNode =
    2 * sizeof(std::uint64_t) + sizeof(std::uint32_t);

using perft_tuning::kExpandBlock;

__global__ void number_roots(FrontierView roots) {
  const unsigned node = thread_index();
  if (node >= roots.size) return;
  roots.paths[node] = SharedCount(1);
  roots.roots[node] = node;
}

/// Notes in `nodes`, if there are any, what each of these seeds has become.
__global__ void write_nodes(ChildSetView child_set, FrontierView children, std::uint32_t* nodes) {
  const unsigned position = thread_index();
  if (position >= child_set.positions()) return;
  const unsigned index = child_set.seed_of(position);
  const Seed seed = child_set.seeds[index];
  const unsigned node = children.size + position;
  children.boards[node] = {child_set.board(seed)};
  children.paths[node] = child_set.parents.paths[seed.parent()];
  children.roots[node] = child_set.parents.roots[seed.parent()];
  if (nodes) nodes[index] = node;
}

/// Adds the paths of the seeds that have twins. Fills `links`, if there are any.
__global__ void join_twins(ChildSetView child_set, FrontierView children,
                           const std::uint32_t* nodes, Link* links) {
  const unsigned index = thread_index();
  if (index >= child_set.size) return;
  const unsigned twin = child_set.twins[index];
  const Link link{child_set.seeds[index].parent(), nodes[twin]};
  if (links) links[index] = link;
  if (twin != index) children.paths[link.child].add(child_set.parents.paths[link.parent].value());
}

__global__ void add_to_parents(const Link* links, unsigned size, unsigned figures,
                               const SharedCount* children, SharedCount* parents) {
  if (thread_index() >= size) return;
  const Link link = links[thread_index()];
  for (std::size_t figure = 0; figure < figures; ++figure) {
    const Count count = children[std::size_t{link.child} * figures + figure].value();
    if (count != 0) parents[std::size_t{link.parent} * figures + figure].add(count);
  }
}

__global__ void pick_evenly(FrontierView frontier, AlignedBoard* boards, unsigned size) {
  const std::uint64_t index = thread_index();
  if (index < size) boards[index] = frontier.boards[frontier.node_at(index * frontier.size / size)];
}

inline bool can_be_played_on(const Board& board) {
  return popcount(board.kings() & board.mover) == 1 &&
         popcount(board.kings() & ~board.mover) == 1 && !(board.pawns() & (kRank1 | kRank8)) &&
         !checkers<Side::kWaiter>(board);
}

/// The room for a frontier that has `size` nodes when a `share` of its parents is done. To grow, it
/// must stand beside its copy, so one that is not far below its `capacity` takes all of that.
inline std::size_t room_for(std::size_t size, double share, std::size_t capacity) {
  if (share == 1) return size;
  const double foretold = perft_tuning::kFrontierMargin * static_cast<double>(size) / share;
  return 3 * foretold < static_cast<double>(capacity) ? static_cast<std::size_t>(foretold)
                                                      : std::max(size, capacity);
}

__global__ void list_keys(FrontierView frontier, std::uint64_t* keys, std::uint32_t* nodes) {
  const unsigned node = thread_index();
  if (node >= frontier.size) return;
  const AlignedBoard board = frontier.boards[node];
  keys[node] = std::uint64_t{frontier.roots[node]} << 32 | group_key(board);
  nodes[node] = node;
}

/// Orders a frontier by its roots, and under each root by group_key(). The nodes stay in place.
inline void order_by_group_key(Frontier& frontier, const Stream& stream) {
  const std::size_t size = frontier.size();
  if (size < 2) return;
  const DeviceBuffer<std::uint64_t> both_keys(2 * size, stream);
  DeviceBuffer<std::uint32_t> both_nodes[] = {{size, stream}, {size, stream}};
  cub::DoubleBuffer keys(both_keys.data(), both_keys.data() + size);
  cub::DoubleBuffer nodes(both_nodes[0].data(), both_nodes[1].data());
  launch(list_keys, size, kExpandBlock, stream, frontier.view(), keys.Current(), nodes.Current());
  const int key_bits = 32 + static_cast<int>(std::bit_width(frontier.trees() - 1));
  with_scratch(stream, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, nodes, static_cast<int>(size), 0,
                                           key_bits, stream);
  });
  frontier.set_order(std::move(both_nodes[nodes.selector]));
}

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

  std::size_t bytes_per_node() const {
    return Frontier::kBytesPerNode + (merge_ ? kSortingBytesPerNode : 0) +
           figures_ * sizeof(SharedCount);
  }

  std::vector<Board> sample(const Frontier& frontier, std::size_t size) const {
    std::vector<Board> boards(std::min(size, frontier.size()));
    const DeviceBuffer<AlignedBoard> picked(boards.size(), stream_);
    launch(pick_evenly, boards.size(), kExpandBlock, stream_, frontier.view(), picked.data(),
           static_cast<unsigned>(boards.size()));
    copy_async<Board>(boards.data(), picked.data(), boards.size(), stream_);
    stream_.spin();
    if (!std::ranges::all_of(boards, can_be_played_on))
      throw DeviceFault("the GPU returned an impossible position, so it may be faulty");
    return boards;
  }

  Frontier expand(const Frontier& parents, std::size_t& next_parent, std::size_t capacity,
                  const SliceFilter& slice_filter) const {
    capacity =
        std::min(capacity, merge_ ? perft_tuning::kMostNodes : perft_tuning::kMaxUnmergedNodes);
    const std::size_t first = next_parent;
    ChildSets child_sets(parents, first, slice_filter,
                         merge_ ? Merging::kWithinTrees : Merging::kNone,
                         std::min(most_seeds_, capacity));
    Frontier children(parents.trees());
    while (!child_sets.at_end()) {
      on_work_();
      if (child_sets.needs_set_plan()) child_sets.set_plan(stream_);
      const ChildSet child_set = child_sets.next(stream_);
      const std::size_t positions = count_positions(child_set.view);
      const std::size_t size = children.size() + positions;
      if (next_parent > first && size + children.link_bytes() / bytes_per_node() > capacity) break;
      next_parent = child_sets.next_parent();
      if (size > children.capacity()) {
        const double share =
            static_cast<double>(next_parent - first) / static_cast<double>(parents.size() - first);
        children.reserve(room_for(size, share, capacity), stream_);
      }
      append(child_set.view, positions, children);
    }
    if (merge_) order_by_group_key(children, stream_);
    children.start_totals(figures_, stream_);
    return children;
  }

  void carry_up(const Frontier& children, const Frontier& parents) const {
    for (const DeviceBuffer<Link>& links : children.links()) {
      launch(add_to_parents, links.size(), kExpandBlock, stream_, links.data(),
             static_cast<unsigned>(links.size()), static_cast<unsigned>(figures_),
             children.view().totals, parents.view().totals);
    }
  }

 private:
  std::size_t count_positions(const ChildSetView& child_set) const {
    if (!child_set.twins) return child_set.size;
    const std::uint32_t positions = read_back(child_set.distinct_size, stream_);
    require_sane(positions <= child_set.size);
    return positions;
  }

  void append(const ChildSetView& child_set, std::size_t positions, Frontier& children) const {
    const DeviceBuffer<std::uint32_t> nodes(child_set.twins ? child_set.size : 0, stream_);
    DeviceBuffer<Link> links(carries_up() ? child_set.size : 0, stream_);
    launch(write_nodes, positions, kExpandBlock, stream_, child_set, children.view(), nodes.data());
    launch(join_twins, nodes.size(), kExpandBlock, stream_, child_set, children.view(),
           nodes.data(), links.data());
    children.grow(positions);
    if (carries_up()) children.add_links(std::move(links));
  }

  const Stream& stream_;
  bool merge_;
  std::size_t figures_;
  std::size_t most_seeds_;
  std::function<void()> on_work_;
};

/// Each root is a tree of its own, unless there are `paths`: the roots of a forest all count as
/// root 0. Both must stay in place until the stream has been waited on.
inline Frontier plant(std::span<const Board> roots, std::span<const SharedCount> paths,
                      const Stream& stream) {
  Frontier frontier(paths.empty() ? roots.size() : 1);
  frontier.reserve(roots.size(), stream);
  frontier.grow(roots.size());
  const FrontierView view = frontier.view();
  copy_async<Board>(view.boards, roots.data(), roots.size(), stream);
  if (paths.empty()) {
    launch(number_roots, roots.size(), kExpandBlock, stream, view);
  } else {
    copy_async(view.paths, paths.data(), paths.size(), stream);
    zero_async(view.roots, roots.size(), stream);
  }
  return frontier;
}

}  // namespace gridmate::cuda
