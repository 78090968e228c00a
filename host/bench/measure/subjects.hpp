#pragma once

#include <functional>
#include <vector>

#include "host/bench/measure/units.hpp"
#include "host/bench/results.hpp"
#include "host/cluster/devices.hpp"

namespace gridmate::jobs::bench {

/// This process cannot use the other GPU, which is no fault of either.
class OutOfReach : public Error {
 public:
  using Error::Error;
};

/// A device to be measured.
struct Subject {
  DeviceResult result;  ///< as yet only its identity, or why it cannot be measured
  std::function<Rig()> open;

  /// For a GPU: opens its memory, and that of the GPU with this UUID. Throws OutOfReach.
  std::function<Rig(const std::string& uuid)> open_path{};

  Mistake setting{};  ///< what a replay would have to know of how it runs
};

/// The devices that this rank measures: a GPU that ranks share is left to the first of them. If
/// there are none to be had, or the driver fails or is silent for `patience` seconds, one subject
/// says so.
std::vector<Subject> find_subjects(const BackendOptions& options, double patience);

}  // namespace gridmate::jobs::bench
