#pragma once

// Starting the driver and its GPUs, and what a user can do when they do not start.

#include <cstddef>

#include "core/device_info.hpp"

namespace gridmate::cuda {

/// The visible GPUs. Throws as list_devices() does when there is none.
int count_devices();

/// Makes a GPU this thread's, and gives its free bytes. Throws a DeviceFault with the reason and
/// the cure if it cannot run this build's kernels, or has fewer than `least_free`.
std::size_t start(const DeviceInfo& gpu, std::size_t least_free = 0);

}  // namespace gridmate::cuda
