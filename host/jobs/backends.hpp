#pragma once

// The one place that picks a backend, and the only one that knows whether CUDA was built.

#include <cstddef>
#include <memory>
#include <vector>

#include "core/backend.hpp"
#include "core/device_info.hpp"

namespace gridmate::jobs {

enum class BackendKind { kAuto, kCuda, kCpu, kReference };

struct BackendOptions {
  BackendKind kind = BackendKind::kAuto;
  std::vector<int> devices;  ///< the GPUs that may be used; empty for all
  std::size_t memory = 0;    ///< 0 for most of a GPU's free memory, or a quarter of the host's
};

/// Every visible GPU. Throws an Error that says why when there is none.
std::vector<DeviceInfo> list_devices();

/// The bytes that a job may keep on the host.
std::size_t host_memory_budget(const BackendOptions& options);

/// `kAuto` takes a GPU if there is one and the job is `worth_a_gpu`. `kCuda` never falls back.
std::unique_ptr<Backend> open_backend(const BackendOptions& options, bool worth_a_gpu = true);

}  // namespace gridmate::jobs
