#pragma once

#include <functional>
#include <vector>
#include "host/bench/measure/bench_devices.hpp"
#include "host/cluster/cluster.hpp"

namespace gridmate::jobs::bench {

struct RunPlan {
  double seconds = 30;  ///< for all units together. Each is sampled three times however short it is
  double patience = 60;  ///< the seconds without an answer after which a device has hung
  bool burn_in = false;  ///< also fill and check the memory
};

/// Repeats all units on one device until the time is up or the device fails, and keeps what was
/// measured until then. Throws only what `while_waiting` does, which is called a few times a
/// second.
DeviceResult measure(
    const BenchDevice& bench_device, const RunPlan& plan,
    const std::function<void()>& while_waiting = [] {});

/// Likewise adds the copies to its peer to what `bench_device` has done, in a small part of the
/// time.
DeviceResult measure_path(const BenchDevice& bench_device, const RunPlan& plan,
                          const std::function<void()>& while_waiting);

/// Likewise does only the work of a wrong answer, over and over.
DeviceResult repeat(const BenchDevice& bench_device, const Mistake& mistake, const RunPlan& plan,
                    const std::function<void()>& while_waiting);

// Measures the devices of all ranks at the same time. Every rank makes both calls, in this order.

/// The devices of all ranks, not yet measured.
std::vector<DeviceResult> list_all_devices(Cluster& cluster,
                                           const std::vector<BenchDevice>& bench_devices);

/// On the lead, fills in the results of `all_devices`. No device takes over the work of another.
void measure_all(Cluster& cluster, const std::vector<BenchDevice>& bench_devices,
                 const RunPlan& plan, std::vector<DeviceResult>& all_devices,
                 const JobContext& context = {});

}  // namespace gridmate::jobs::bench
