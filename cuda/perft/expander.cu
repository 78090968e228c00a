#include "cuda/perft/expander.cuh"

#include <algorithm>

#include "cuda/perft/sort.cuh"
#include "cuda/perft/tuning.cuh"

namespace gridmate::cuda {
namespace {

using namespace perft_tuning;

__global__ void number_roots(FrontierView roots) {
  const unsigned node = thread_index();
  if (node >= roots.size) return;
  roots.paths[node] = SharedCount(1);
  roots.roots[node] = node;
}

/// Notes in `nodes`, if there are any, what each of these seeds has become.
__global__ void inherit_paths(ChildSetView child_set, FrontierView children, std::uint32_t* nodes) {
  const unsigned position = thread_index();
  if (position >= child_set.positions()) return;
  const unsigned index = child_set.seed_of(position);
  const Seed seed = child_set.seeds[index];
  const unsigned node = children.size + position;
  children.paths[node] = child_set.parents.paths[seed.parent()];
  children.roots[node] = child_set.parents.roots[seed.parent()];
  if (nodes) nodes[index] = node;
}

__global__ void add_repeated(ChildSetView child_set, FrontierView children,
                             const std::uint32_t* nodes) {
  const unsigned index = thread_index();
  if (index >= child_set.size || child_set.twins[index] == index) return;
  children.paths[nodes[child_set.twins[index]]].add(
      child_set.parents.paths[child_set.seeds[index].parent()].value());
}

__global__ void pick_evenly(FrontierView frontier, AlignedBoard* boards, unsigned size) {
  const std::uint64_t index = thread_index();
  if (index < size) boards[index] = frontier.boards[frontier.node_at(index * frontier.size / size)];
}

bool can_be_played_on(const Board& board) {
  return popcount(board.kings() & board.mover) == 1 &&
         popcount(board.kings() & ~board.mover) == 1 && !(board.pawns() & (kRank1 | kRank8)) &&
         !checkers<Side::kWaiter>(board);
}

}  // namespace

std::size_t Expander::bytes_per_node() const {
  return Frontier::kBytesPerNode + (merge_ ? kSortingBytesPerNode : 0);
}

std::vector<Board> Expander::sample(const Frontier& frontier, std::size_t size) const {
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

Frontier Expander::expand(const Frontier& parents, std::size_t& next_parent, std::size_t capacity,
                          const SliceFilter& slice_filter) const {
  capacity = std::min(capacity, merge_ ? kMostNodes : kMaxUnmergedNodes);
  ChildSets child_sets(parents, next_parent, slice_filter,
                       merge_ ? Merging::kWithinTrees : Merging::kNone, most_seeds_, stream_);
  const std::size_t seeds = child_sets.seeds_left().value_or(SIZE_MAX);
  const std::size_t least_room =
      seeds <= capacity ? 0 : std::max<std::size_t>(capacity / kFullWhenFreePartIs, kMaxMoves);
  Frontier children(std::min(capacity, seeds), parents.trees(), stream_);
  do {
    on_work_();
    append(child_sets.next(children.capacity() - children.size()).view, children);
  } while (!child_sets.at_end() && children.capacity() - children.size() >= least_room);
  next_parent = child_sets.next_parent();
  if (merge_) order_by_group_key(children, stream_);
  return children;
}

void Expander::append(const ChildSetView& child_set, Frontier& children) const {
  const DeviceBuffer<std::uint32_t> nodes(child_set.twins ? child_set.size : 0, stream_);
  write_boards(child_set, children.view().boards + children.size(), stream_);
  launch(inherit_paths, child_set.size, kExpandBlock, stream_, child_set, children.view(),
         nodes.data());
  if (!child_set.twins) return children.grow(child_set.size);
  launch(add_repeated, child_set.size, kExpandBlock, stream_, child_set, children.view(),
         nodes.data());
  const std::uint32_t positions = read_back(child_set.distinct_size, stream_);
  require_sane(positions <= child_set.size);
  children.grow(positions);
}

Frontier plant(std::span<const Board> roots, std::span<const SharedCount> paths,
               const Stream& stream) {
  Frontier frontier(roots.size(), paths.empty() ? roots.size() : 1, stream);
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
