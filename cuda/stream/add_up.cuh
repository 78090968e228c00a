#pragma once

#include <cub/device/device_scan.cuh>

#include "cuda/stream/steps.cuh"

namespace gridmate::cuda::stream {

std::size_t scratch_to_add_up(std::size_t count) {
  std::uint64_t* const none = nullptr;
  std::size_t bytes = 0;
  check(cub::DeviceScan::ExclusiveSum(nullptr, bytes, none, none, count), "planning a prefix sum");
  return bytes;
}

/// Turns sizes into starts.
inline void add_up(std::uint64_t* values, std::size_t count, View view, const Stream& stream) {
  check(cub::DeviceScan::ExclusiveSum(view.scratch, view.scratch_bytes, values, values, count,
                                      stream),
        "launching a prefix sum");
}

}  // namespace gridmate::cuda::stream
