#pragma once

#include <vector>

#include "host/cluster/devices.hpp"
#include "host/cluster/worker.hpp"
#include "host/perft/case.hpp"

namespace gridmate::jobs {

/// A worker for each device, which turns a PerftTask into a PerftAnswer. It opens its device with
/// its first task, so that GPUs start side by side, and one that cannot start is only a fault.
std::vector<Worker> perft_workers(const std::vector<Device>& devices, const PerftRequest& request);

}  // namespace gridmate::jobs
