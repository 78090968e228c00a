#pragma once

#include "core/perft/distinct.hpp"
#include "cuda/perft/child_set.cuh"

namespace gridmate::cuda {

/// Counts the distinct positions of a pass, and keeps those that it may meet again.
class PositionSet {
 public:
  struct Sizes {
    unsigned long long kept;  ///< more than the capacity if the set has overflowed
    unsigned long long met_once;
  };

  PositionSet(const DistinctPass& distinct_pass, const Stream& stream);

  /// Takes a merged child set. `whole_groups`: no other brings children of these groups.
  void add(const ChildSetView& child_set, bool whole_groups);

  /// Waits for the device.
  Sizes sizes() const { return read_back(sizes_.data(), stream_); }

 private:
  const Stream& stream_;
  DistinctPass distinct_pass_;
  MergeIndex table_;
  DeviceBuffer<AlignedBoard> boards_;
  DeviceBuffer<MergeIndex::Slot> slots_;
  DeviceBuffer<Sizes> sizes_;  ///< as they are, and as they were before this child set
};

}  // namespace gridmate::cuda
