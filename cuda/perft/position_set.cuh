#pragma once

#include "cuda/perft/child_set.cuh"

namespace gridmate::cuda {

/// The distinct positions of a slice.
class PositionSet {
 public:
  PositionSet(std::size_t capacity, Slice slice, const Stream& stream);

  /// Adds those of a merged child set that are in the slice. Returns false if they do not fit.
  bool add(const ChildSetView& child_set);

  std::size_t size() const { return size_; }

 private:
  const Stream& stream_;
  Slice slice_;
  MergeIndex table_;
  DeviceBuffer<AlignedBoard> boards_;
  DeviceBuffer<MergeIndex::Slot> slots_;
  DeviceBuffer<std::uint32_t> size_on_device_;
  std::uint32_t size_ = 0;
};

}  // namespace gridmate::cuda
