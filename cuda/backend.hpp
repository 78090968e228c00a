#pragma once

// The face of the CUDA backend: the only header here that host code includes.

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/engines/backend.hpp"
#include "core/engines/device.hpp"

namespace gridmate {
class BoardEngine;
}

namespace gridmate::cuda {

/// Every visible GPU. Throws an Error that says why when there is none: a DeviceFault if there is a
/// driver, and it is too old or fails.
std::vector<DeviceInfo> list_devices();

/// Starts a GPU on this thread. Gives why it is of no use and the cure, or nothing if it is ready.
std::optional<std::string> try_to_start(const DeviceInfo& gpu);

/// `memory` bounds what a job keeps on the device; 0 stands for most of what is free.
std::unique_ptr<Backend> make_backend(const DeviceInfo& device, std::size_t memory);

std::unique_ptr<MemoryProbe> make_memory_probe(const DeviceInfo& info, std::size_t memory);

/// All boards and batches on a GPU share one engine. Neither call changes the current device.
std::shared_ptr<BoardEngine> board_engine_of(const DeviceInfo& info);
int current_gpu();

inline std::string description_of(const DeviceInfo& device) { return "cuda (" + device.name + ")"; }

}  // namespace gridmate::cuda
