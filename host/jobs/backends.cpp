#include "host/jobs/backends.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <fstream>
#include <string>

#include "core/error.hpp"
#include "cuda/backend.hpp"
#include "host/cpu/backend.hpp"
#include "host/cpu/memory_probe.hpp"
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

std::vector<DeviceInfo> chosen_gpus(const BackendOptions& options) {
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

std::size_t gpu_memory_budget(const BackendOptions& options, const DeviceInfo& gpu) {
  const int ranks = options.placement.ranks_on_gpu;
  if (ranks == 1) return options.memory;
  const std::size_t share = gpu.memory / 4 * 3 / ranks;  // each has a context of its own as well
  return options.memory == 0 ? share : std::min(options.memory, share);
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

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

std::string device_name(const Placement& placement, const std::string& device) {
  return host_name() + (placement.rank ? "/rank" + std::to_string(*placement.rank) : "") + "/" +
         device;
}

std::size_t host_memory_budget(const BackendOptions& options) {
  return options.memory != 0 ? options.memory : host_memory() / 4 / options.placement.ranks_on_host;
}

std::unique_ptr<Backend> Device::open() const {
  if constexpr (kHasCuda) {
    if (gpu) return cuda::make_backend(*gpu, memory);
  }
  return kind == BackendKind::kReference ? reference::make_backend(memory)
                                         : cpu::make_backend(memory);
}

std::unique_ptr<MemoryProbe> Device::open_memory() const {
  if constexpr (kHasCuda) {
    if (gpu) return cuda::make_memory_probe(*gpu, memory);
  }
  return cpu::make_memory_probe(memory);
}

std::string Device::description() const {
  return gpu ? cuda::description_of(*gpu) : open()->description();
}

std::vector<Device> choose_devices(const BackendOptions& options, bool worth_a_gpu) {
  using enum BackendKind;
  const bool on_gpus =
      options.kind == kCuda ||
      (options.kind == kAuto && (!options.devices.empty() || (worth_a_gpu && has_gpu())));
  if (!on_gpus) {
    const bool reference = options.kind == kReference;
    return {{device_name(options.placement, reference ? "reference" : "cpu"),
             reference ? kReference : kCpu, std::nullopt, host_memory_budget(options)}};
  }
  std::vector<Device> devices;
  for (const DeviceInfo& gpu : chosen_gpus(options)) {
    devices.push_back({device_name(options.placement, "gpu" + std::to_string(gpu.index)), kCuda,
                       gpu, gpu_memory_budget(options, gpu)});
  }
  return devices;
}

std::unique_ptr<Backend> open_backend(const BackendOptions& options, bool worth_a_gpu) {
  return choose_devices(options, worth_a_gpu).front().open();
}

}  // namespace gridmate::jobs
