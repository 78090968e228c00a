#include "cuda/perft/expander.cuh"

#include <algorithm>
#include <cub/device/device_scan.cuh>
#include <optional>

#include "cuda/attack_tables.cuh"
#include "cuda/perft/expand_kernels.cuh"
#include "cuda/perft/sort.cuh"
#include "cuda/perft/tuning.cuh"

namespace gridmate::cuda {
namespace {

using namespace perft_tuning;

void running_sum(const DeviceBuffer<std::uint32_t>& numbers, const Stream& stream) {
  const auto size = static_cast<int>(numbers.size());
  with_scratch(stream, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, numbers.data(), numbers.data(), size,
                                         stream);
  });
}

template <class T>
T read_back(const T* value, const Stream& stream) {
  T copy;
  copy_async(&copy, value, 1, stream);
  stream.spin();
  return copy;
}

/// A size from a faulty device must not steer the next launch out of bounds.
void require_sane(bool sane) {
  if (!sane) throw DeviceFault("the GPU returned an impossible size, so it may be faulty");
}

/// The children of as many parents as surely fit some room.
class Round {
 public:
  /// `room` is at least kMaxMoves, so a round takes at least one parent.
  Round(const Frontier& parents, std::size_t first, std::size_t room, const Stream& stream)
      : parents_(parents.view()) {
    room = std::min(room, kMaxRoundChildren);
    const auto window = static_cast<unsigned>(
        std::min({parents.size() - first, room / kLowBranching, kMaxRoundParents}));
    const DeviceBuffer<std::uint32_t> ends(window, stream);
    const DeviceBuffer<RoundSize> size(1, stream);
    launch(count_children, window, kExpandBlock, stream, parents_.boards + first, window,
           ends.data());
    running_sum(ends, stream);
    launch(fit_round, window, kExpandBlock, stream, ends.data(), window,
           static_cast<unsigned>(room), size.data());
    size_ = read_back(size.data(), stream);
    require_sane(size_.parents >= 1 && size_.parents <= window && size_.children <= room);
    seeds_ = DeviceBuffer<Seed>(size_.children, stream);
    launch(list_seeds, size_.parents, kExpandBlock, stream, seeds(), static_cast<unsigned>(first),
           size_.parents, ends.data());
  }

  RoundSize size() const { return size_; }
  Seeds seeds() const { return {parents_, seeds_.data(), size_.children}; }

 private:
  FrontierView parents_;
  RoundSize size_{};
  DeviceBuffer<Seed> seeds_;
};

/// Keeps the nodes of one frontier distinct while it fills.
class Merger {
 public:
  static constexpr std::size_t kBytesPerNode =
      MergeIndex::kBytesPerNode + 2 * sizeof(std::uint32_t);

  Merger(std::size_t capacity, const Stream& stream)
      : stream_(stream), index_(capacity), slots_(index_.slots(), stream) {
    zero_async(slots_.data(), slots_.size(), stream);
  }

  /// Returns the number of new nodes.
  std::size_t append(const Seeds& seeds, const FrontierView& children) const {
    if (seeds.size == 0) return 0;
    const DeviceBuffer<std::uint32_t> places(seeds.size, stream_);
    const DeviceBuffer<std::uint32_t> ranks(seeds.size, stream_);
    const Merge merge{index_, slots_.data(), places.data(), ranks.data()};
    launch(claim_slots, seeds.size, kExpandBlock, stream_, seeds, children, merge);
    running_sum(ranks, stream_);
    launch(append_new, seeds.size, kExpandBlock, stream_, seeds, children, merge);
    launch(add_repeated, seeds.size, kExpandBlock, stream_, seeds, children, merge);
    const std::uint32_t new_nodes = read_back(ranks.data() + seeds.size - 1, stream_);
    require_sane(new_nodes <= seeds.size);
    return new_nodes;
  }

 private:
  const Stream& stream_;
  MergeIndex index_;
  DeviceBuffer<MergeIndex::Slot> slots_;
};

/// Room for the children of `parents`, judged by the first round.
std::size_t expected_children(std::size_t parents, RoundSize first) {
  if (first.parents == parents) return first.children;
  const std::size_t branching = first.children / first.parents + 1;
  return parents * branching * 3 / 2 + kMaxMoves;
}

}  // namespace

void Expander::load(const Stream& stream) { upload_attack_tables(stream); }

std::size_t Expander::bytes_per_node() const {
  constexpr std::size_t kOffsets = 1;  // four bytes a parent, rounded up
  return Frontier::kBytesPerNode + sizeof(Seed) + kOffsets + (merge_ ? Merger::kBytesPerNode : 0);
}

Frontier Expander::plant(std::span<const Board> roots) const {
  Frontier frontier(roots.size(), stream_);
  frontier.grow(roots.size());
  copy_async<Board>(frontier.view().boards, roots.data(), roots.size(), stream_);
  launch(number_roots, roots.size(), kExpandBlock, stream_, frontier.view());
  return frontier;
}

Frontier Expander::plant(std::span<const Board> roots, std::span<const SharedCount> paths) const {
  Frontier frontier = plant(roots);
  copy_async(frontier.view().paths, paths.data(), paths.size(), stream_);
  zero_async(frontier.view().roots, roots.size(), stream_);
  return frontier;
}

void Expander::sort_by_kinship(Frontier& frontier) const {
  if (merge_) frontier = sorted_by_kinship(frontier, stream_);
}

Frontier Expander::expand(const Frontier& parents, std::size_t& next_parent,
                          std::size_t capacity) const {
  capacity = std::min(capacity, merge_ ? MergeIndex::kMaxNodes : kMaxUnmergedNodes);
  std::optional<Round> round(std::in_place, parents, next_parent, capacity, stream_);
  capacity = std::min(capacity, expected_children(parents.size() - next_parent, round->size()));
  Frontier children(capacity, stream_);
  std::optional<Merger> merger;
  if (merge_) merger.emplace(capacity, stream_);

  const std::size_t least_room = std::max<std::size_t>(capacity / kFullWhenFreePartIs, kMaxMoves);
  while (true) {
    const Seeds seeds = round->seeds();
    if (merger) {
      children.grow(merger->append(seeds, children.view()));
    } else {
      launch(append_all, seeds.size, kExpandBlock, stream_, seeds, children.view());
      children.grow(seeds.size);
    }
    next_parent += round->size().parents;
    const std::size_t room = capacity - children.size();
    if (next_parent == parents.size() || room < least_room) return children;
    round.emplace(parents, next_parent, room, stream_);
  }
}

}  // namespace gridmate::cuda
