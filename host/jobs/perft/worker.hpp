#pragma once

#include <vector>

#include "host/jobs/backends.hpp"
#include "host/jobs/cluster/worker.hpp"
#include "host/jobs/perft/case.hpp"

namespace gridmate::jobs {

/// A worker for each device, which turns a PerftTask into a PerftAnswer. It opens its device with
/// its first task, so that GPUs start side by side, and one that cannot start is only a fault.
std::vector<Worker> perft_workers(const std::vector<Device>& devices, const PerftRequest& request,
                                  const BackendOptions& options);

}  // namespace gridmate::jobs
