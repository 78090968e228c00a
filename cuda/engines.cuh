#pragma once

#include <cstddef>
#include <memory>
#include "core/engines/backend.hpp"
#include "core/engines/device.hpp"
#include "cuda/runtime.cuh"

namespace gridmate::cuda {

/// For the label, search and stream engines, whose kernels share the attack tables of one unit.
void load_record_kernels(const Device& device);

std::unique_ptr<PerftEngine> make_perft_engine(const Device& device);
std::unique_ptr<LabelEngine> make_label_engine(const Device& device);
std::unique_ptr<SearchEngine> make_search_engine(const Device& device);
std::unique_ptr<StreamEngine> make_stream_engine(const Device& device);

// Starting the driver and its GPUs, and what a user can do when they do not start.

/// The visible GPUs. Throws as list_devices() does when there is none.
int count_devices();

/// Makes a GPU this thread's, and gives its free bytes. Throws a DeviceFault with the reason and
/// the cure if it cannot run this build's kernels, or has fewer than `least_free`.
std::size_t start(const DeviceInfo& gpu, std::size_t least_free = 0);

}  // namespace gridmate::cuda
