#pragma once

#include <functional>
#include <vector>
#include "host/bench/measure/units.hpp"
#include "host/bench/results.hpp"
#include "host/cluster/devices.hpp"

namespace gridmate::jobs::bench {

/// Says that work is getting on. It throws, to end the work, once nobody is waiting for it.
using Heartbeat = std::function<void()>;

/// Runs `work` on a thread of its own, and calls `while_waiting` a few times a second. Returns
/// false if `patience` seconds pass without a heartbeat; passes on what either function throws.
///
/// A thread that hangs in a driver cannot be stopped, so it is left behind: `work` must own all
/// that it uses. If it is still there when the process exits, the exit skips the libraries'
/// clean-up, which would wait for it.
bool run_watched(
    std::function<void(const Heartbeat&)> work, double patience,
    const std::function<void()>& while_waiting = [] {});

/// This process cannot use the other GPU, which is no fault of either.
class OutOfReach : public Error {
 public:
  using Error::Error;
};

/// A device to be measured.
struct BenchDevice {
  DeviceResult result;  ///< as yet only its identity, or why it cannot be measured
  std::function<OpenDevice()> open;

  /// For a GPU: opens its memory, and that of the GPU with this UUID. Throws OutOfReach.
  std::function<OpenDevice(const std::string& uuid)> open_path{};

  Mistake setting{};  ///< what a replay would have to know of how it runs
};

/// The devices that this rank measures: a GPU that ranks share is left to the first of them. If
/// there are none to be had, or the driver fails or is silent for `patience` seconds, one bench
/// device says so.
std::vector<BenchDevice> find_bench_devices(const BackendOptions& options, double patience);

}  // namespace gridmate::jobs::bench
