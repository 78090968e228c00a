#pragma once

#include <cub/device/device_scan.cuh>

#include "cuda/runtime.cuh"

namespace gridmate::cuda::stream {

/// Turns sizes into starts.
template <class Number>
void add_up(Number* values, std::size_t count, const Stream& stream) {
  with_scratch(stream, [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(scratch, bytes, values, values, count, stream);
  });
}

}  // namespace gridmate::cuda::stream
