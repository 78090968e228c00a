#include "host/jobs/backends.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "core/error.hpp"
#include "cuda/backend.hpp"
#include "host/cpu/backend.hpp"
#include "host/reference/backend.hpp"

namespace gridmate::jobs {
namespace {

#ifdef GRIDMATE_HAS_CUDA
constexpr bool kHasCuda = true;
#else
constexpr bool kHasCuda = false;
#endif

/// The machine's memory, or the container's limit where that is less.
std::size_t host_memory() {
  const auto physical = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE));
  std::size_t limit = 0;
  return std::ifstream("/sys/fs/cgroup/memory.max") >> limit ? std::min(limit, physical) : physical;
}

std::vector<DeviceInfo> chosen_devices(const BackendOptions& options) {
  std::vector<DeviceInfo> visible = list_devices();
  if (options.devices.empty()) return visible;
  std::vector<DeviceInfo> chosen;
  for (const int index : options.devices) {
    const auto found = std::ranges::find(visible, index, &DeviceInfo::index);
    if (found == visible.end()) {
      throw Error("there is no GPU " + std::to_string(index) + ": see `gridmate devices`");
    }
    chosen.push_back(*found);
  }
  return chosen;
}

std::unique_ptr<Backend> open_gpu(const BackendOptions& options) {
  [[maybe_unused]] const std::vector<DeviceInfo> devices = chosen_devices(options);
  if constexpr (kHasCuda) return cuda::make_backend(devices.front(), options.memory);
  return nullptr;  // not reached: a build without CUDA has no devices to choose from
}

bool has_gpu() {
  try {
    return !list_devices().empty();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::vector<DeviceInfo> list_devices() {
  if constexpr (kHasCuda) return cuda::list_devices();
  throw Error("no usable GPU: gridmate was built without the CUDA toolkit");
}

std::size_t host_memory_budget(const BackendOptions& options) {
  return options.memory != 0 ? options.memory : host_memory() / 4;
}

std::unique_ptr<Backend> open_backend(const BackendOptions& options, bool worth_a_gpu) {
  switch (options.kind) {
    case BackendKind::kReference: return reference::make_backend(host_memory_budget(options));
    case BackendKind::kCuda: return open_gpu(options);
    case BackendKind::kAuto:
      if (!options.devices.empty() || (worth_a_gpu && has_gpu())) return open_gpu(options);
      break;
    case BackendKind::kCpu: break;
  }
  return cpu::make_backend(host_memory_budget(options));
}

}  // namespace gridmate::jobs
