#pragma once

// Measures the devices of all ranks at the same time. Every rank makes both calls, in this order.

#include <functional>
#include <vector>

#include "host/jobs/bench/measure.hpp"
#include "host/jobs/cluster/cluster.hpp"

namespace gridmate::jobs::bench {

/// The devices of all ranks, not yet measured.
std::vector<DeviceResult> call_roll(Cluster& cluster, const std::vector<Subject>& subjects);

/// What the lead hears during a run.
struct Listener {
  std::function<void()> on_tick = [] {};
  std::function<void(const DeviceResult&)> on_result = [](const DeviceResult&) {};
};

/// On the lead, fills in the results of `roll`. No device takes over the work of another.
void measure_all(Cluster& cluster, const std::vector<Subject>& subjects, const Pace& pace,
                 std::vector<DeviceResult>& roll, const Listener& listener = {});

}  // namespace gridmate::jobs::bench
