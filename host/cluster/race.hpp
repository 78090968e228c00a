// Whether a job would end sooner on the GPUs than on the CPU. The CPU's rates that go into this are
// measured and the GPU's are modelled, for an H100: see docs/performance.md.
#pragma once

#include <cstddef>

#include "host/cluster/devices.hpp"

namespace gridmate {

/// A GPU is like this many of the CPU's threads where it only counts or searches.
inline constexpr double kThreadsLikeAGpu = 250;

/// The work of a job in seconds: those of one thread, or of one GPU.
struct Workload {
  double on_cpu = 0;    ///< if the CPU does it all
  double on_gpu = 0;    ///< if GPUs do it,
  double feeding = 0;   ///< and what is then left to the host
  double reading = 0;   ///< what the host does either way, such as decompressing
  double in_order = 0;  ///< the part of that which only one thread can do
};

bool gpus_end_first(const Workload& work, std::size_t threads, std::size_t gpus);

/// For the threads that may be used here, and the GPUs of this machine.
bool worth_a_gpu(const Workload& work, const BackendOptions& options);

}  // namespace gridmate
