#pragma once

#include "core/perft/distinct.hpp"
#include "cuda/attack_tables.cuh"
#include "cuda/perft/child_set.cuh"
#include "cuda/perft/tuning.cuh"

namespace gridmate::cuda {

struct SetSizes {
  unsigned long long kept;  ///< more than the capacity if the set has overflowed
  unsigned long long met_once;
};

struct SetView {
  MergeIndex table;
  MergeIndex::Slot* slots;
  AlignedBoard* boards;
  std::size_t capacity;
  SetSizes* sizes;
  const SetSizes* before;

  /// The positions of a child set differ, so none is compared with a board that is still being
  /// written.
  __device__ void insert(const Board& board) const {
    const std::uint64_t key = hash(board);
    std::uint32_t place = table.home(key);
    for (; const MergeIndex::Slot found = slots[place]; place = table.after(place)) {
      const unsigned node = table.node_in(found);
      if (node < before->kept && table.may_match(found, key) && AlignedBoard{boards[node]} == board)
        return;
    }
    const unsigned long long node = atomicAdd(&sizes->kept, 1);
    if (node >= capacity) return;
    boards[node] = {board};
    while (atomicCAS(&slots[place], 0, table.slot_for(key, static_cast<unsigned>(node))) != 0)
      place = table.after(place);
  }
};

__global__ void count_or_insert(ChildSetView child_set, DistinctPass distinct_pass,
                                bool whole_groups, SetView set) {
  bool is_met_once = false;
  if (thread_index() < child_set.positions()) {
    const Board board = child_set.board(child_set.seeds[child_set.seed_of(thread_index())]);
    if (distinct_pass.wants(board)) {
      is_met_once = whole_groups && distinct_pass.is_of_one_group(board);
      if (!is_met_once) set.insert(board);
    }
  }
  const int met_once = __syncthreads_count(is_met_once);
  if (threadIdx.x == 0 && met_once > 0) atomicAdd(&set.sizes->met_once, met_once);
}

/// Counts the distinct positions of a pass, and keeps those that it may meet again.
class PositionSet {
 public:
  PositionSet(const DistinctPass& distinct_pass, const Stream& stream)
      : stream_(stream),
        distinct_pass_(distinct_pass),
        table_(distinct_pass.capacity),
        boards_(distinct_pass.capacity, stream),
        slots_(table_.slots(), stream),
        sizes_(2, stream) {
    zero_async(slots_.data(), slots_.size(), stream);
    zero_async(sizes_.data(), sizes_.size(), stream);
  }

  /// Takes a merged child set. `whole_groups`: no other brings children of these groups.
  void add(const ChildSetView& child_set, bool whole_groups) {
    SetSizes* const before = sizes_.data() + 1;
    copy_async(before, sizes_.data(), 1, stream_);
    launch(count_or_insert, child_set.size, perft_tuning::kExpandBlock, stream_, child_set,
           distinct_pass_, whole_groups,
           SetView{table_, slots_.data(), boards_.data(), boards_.size(), sizes_.data(), before});
  }

  /// Waits for the device.
  SetSizes sizes() const { return read_back(sizes_.data(), stream_); }

 private:
  const Stream& stream_;
  DistinctPass distinct_pass_;
  MergeIndex table_;
  DeviceBuffer<AlignedBoard> boards_;
  DeviceBuffer<MergeIndex::Slot> slots_;
  DeviceBuffer<SetSizes> sizes_;  ///< as they are, and as they were before this child set
};

}  // namespace gridmate::cuda
