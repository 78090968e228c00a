#include "cuda/perft/child_set.cuh"

#include <algorithm>
#include <cub/device/device_scan.cuh>

#include "cuda/attack_tables.cuh"
#include "cuda/perft/child_set_kernels.cuh"

namespace gridmate::cuda {

void write_boards(const ChildSetView& child_set, AlignedBoard* boards, const Stream& stream) {
  launch(play_distinct, child_set.size, kExpandBlock, stream, child_set, boards);
}

void ChildSets::load(const Stream& stream) { upload_attack_tables(stream); }

ChildSets::ChildSets(const Frontier& parents, std::size_t first, const SliceFilter& slice_filter,
                     Merging merging, std::size_t most_seeds, const Stream& stream)
    : parents_(parents.view()),
      slice_filter_(slice_filter),
      merging_(merging),
      most_seeds_(
          std::min(most_seeds, merging == Merging::kNone ? kMaxUnmergedNodes : kMostBroodSeeds)),
      stream_(stream),
      next_(first) {
  if (merging == Merging::kWithinTrees && parents.trees() == 1) merging_ = Merging::kAcrossTrees;
  if (!at_end()) survey();
}

void ChildSets::survey() {
  const std::size_t size = std::min({parents_.size - next_, most_seeds_ / 4, kMostSurveyedParents});
  surveyed_begin_ = next_;
  surveyed_end_ = next_ + size;
  seeds_taken_ = 0;
  if (ends_.size() < size) {
    ends_ = {size, stream_};
    if (merging_ != Merging::kNone) kinships_ = {size, stream_};
  }
  launch(slice_filter_.keeps_all() ? count_children<false> : count_children<true>, size,
         kExpandBlock, stream_, parents_, static_cast<unsigned>(next_), static_cast<unsigned>(size),
         slice_filter_, ends_.data(), kinships_.data());
  with_scratch(stream_, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, ends_.data(), ends_.data(),
                                         static_cast<int>(size), stream_);
  });
}

std::optional<std::size_t> ChildSets::seeds_left() const {
  if (surveyed_end_ < parents_.size) return std::nullopt;
  return read_back(ends_.data() + (surveyed_end_ - surveyed_begin_ - 1), stream_) - seeds_taken_;
}

ChildSet ChildSets::next(std::size_t room) {
  if (next_ == surveyed_end_) survey();
  room = std::min(room, most_seeds_);
  const std::size_t offset = next_ - surveyed_begin_;
  const auto surveyed = static_cast<unsigned>(surveyed_end_ - next_);
  const DeviceBuffer<Ending> best(1, stream_);
  zero_async(best.data(), 1, stream_);
  launch(choose_ending, surveyed, kExpandBlock, stream_, ends_.data() + offset,
         merging_ == Merging::kNone ? nullptr : kinships_.data() + offset, surveyed, seeds_taken_,
         static_cast<unsigned>(room), best.data());
  const Ending ending = read_back(best.data(), stream_);
  require_sane(ending.is_intact() && ending.parents() >= 1 && ending.parents() <= surveyed &&
               ending.seeds() <= room);

  ChildSet child_set{.seeds = {ending.seeds(), stream_}};
  child_set.view = {.parents = parents_,
                    .first_parent = static_cast<unsigned>(next_),
                    .parent_count = ending.parents(),
                    .size = ending.seeds(),
                    .seeds = child_set.seeds.data(),
                    .ends = ends_.data() + offset,
                    .base = seeds_taken_};
  next_ += ending.parents();
  seeds_taken_ += ending.seeds();
  if (ending.seeds() == 0) return child_set;
  launch(slice_filter_.keeps_all() ? list_seeds<false> : list_seeds<true>, ending.parents(),
         kExpandBlock, stream_, child_set.view, slice_filter_);
  if (merging_ != Merging::kNone) merge(child_set);
  return child_set;
}

void ChildSets::merge(ChildSet& child_set) const {
  const std::size_t size = child_set.view.size;
  child_set.numbers = {2 * size + 1, stream_};
  child_set.view.twins = child_set.numbers.data();
  child_set.view.distinct = child_set.numbers.data() + size;
  child_set.view.distinct_size = child_set.numbers.data() + 2 * size;
  zero_async(child_set.view.distinct_size, 1, stream_);

  const MergeIndex table(size);
  const DeviceBuffer<MergeIndex::Slot> slots(table.slots(), stream_);
  zero_async(slots.data(), slots.size(), stream_);
  launch(merging_ == Merging::kWithinTrees ? find_twins<true> : find_twins<false>, size,
         kExpandBlock, stream_, child_set.view, table, slots.data());
}

}  // namespace gridmate::cuda
