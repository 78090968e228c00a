#pragma once

// Measures the devices of all ranks at the same time. Every rank makes both calls, in this order.

#include <functional>
#include <vector>

#include "host/bench/measure/measure.hpp"
#include "host/cluster/cluster.hpp"

namespace gridmate::jobs::bench {

/// The devices of all ranks, not yet measured.
std::vector<DeviceResult> call_roll(Cluster& cluster, const std::vector<Subject>& subjects);

/// On the lead, fills in the results of `roll`. No device takes over the work of another.
void measure_all(Cluster& cluster, const std::vector<Subject>& subjects, const Regimen& regimen,
                 std::vector<DeviceResult>& roll, const JobContext& context = {});

}  // namespace gridmate::jobs::bench
