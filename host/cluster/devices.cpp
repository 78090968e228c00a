#include "host/cluster/devices.hpp"
#include <unistd.h>
#include <algorithm>
#include <charconv>
#include <climits>
#include <future>
#include "core/array.hpp"
#include "core/error.hpp"
#include "cuda/backend.hpp"
#include "host/cpu/backend.hpp"
#include "host/cpu/threads.hpp"
#include "host/reference/backend.hpp"
#include "host/system/limits.hpp"

namespace gridmate {
namespace {

#ifdef GRIDMATE_HAS_CUDA
constexpr bool kHasCuda = true;
#else
constexpr bool kHasCuda = false;
#endif

constexpr const char* kBuiltWithoutCuda = "gridmate was built without the CUDA toolkit";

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

Device host_device(const BackendOptions& options) {
  const bool reference = options.kind == BackendKind::kReference;
  return {device_name(options.placement, reference ? "reference" : "cpu"),
          reference ? BackendKind::kReference : BackendKind::kCpu, std::nullopt,
          host_memory_budget(options)};
}

void warn(const JobContext& context, const std::string& trouble, bool on_cpu) {
  context.warn(trouble + (on_cpu ? "; using the CPU" : "; using the other GPUs"));
}

/// Throws the fault of a driver that is there, and fails.
bool has_gpu() {
  try {
    return !list_devices().empty();
  } catch (const DeviceFault&) {
    throw;
  } catch (const Error&) {
    return false;
  }
}

std::optional<std::string> start_gpu(const DeviceInfo& gpu) {
  if constexpr (kHasCuda) return cuda::try_to_start(gpu);
  return kBuiltWithoutCuda;
}

}  // namespace

std::vector<DeviceInfo> list_devices() {
  if constexpr (kHasCuda) return cuda::list_devices();
  throw Error(std::string("no usable GPU: ") + kBuiltWithoutCuda);
}

int gpu_named(std::string_view device) {
  if (device == "cpu") return kHost;
  if (device == "cuda") {
    list_devices();  // to say why there is none
    if constexpr (kHasCuda) return cuda::current_gpu();
  }
  constexpr std::string_view kPrefix = "cuda:";
  const char* const end = device.data() + device.size();
  int gpu = kHost;
  if (device.starts_with(kPrefix) &&
      std::from_chars(device.data() + kPrefix.size(), end, gpu).ptr == end && gpu >= 0)
    return gpu;
  throw BadArgument(R"(device must be "cpu", "cuda" or "cuda:N")");
}

std::shared_ptr<BoardEngine> open_board_engine(int gpu, int threads) {
  if (gpu == kHost) return cpu::make_board_engine(threads);
  const DeviceInfo info = chosen_gpus({.devices = {gpu}}).front();
  if constexpr (kHasCuda) return cuda::board_engine_of(info);
  throw Error(kBuiltWithoutCuda);
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "localhost";
}

std::string process_name(const std::string& host, std::optional<int> rank) {
  return rank ? host + "/rank" + std::to_string(*rank) : host;
}

std::string device_name(const Placement& placement, const std::string& device) {
  return process_name(host_name(), placement.rank) + "/" + device;
}

std::size_t host_memory_budget(const BackendOptions& options) {
  return options.memory != 0 ? options.memory
                             : system::limits().memory / 4 / options.placement.ranks_on_host;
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

std::vector<Device> candidate_devices(const BackendOptions& options, bool worth_a_gpu) {
  using enum BackendKind;
  const bool on_gpus =
      options.kind == kCuda ||
      (options.kind == kAuto && (!options.devices.empty() || (worth_a_gpu && has_gpu())));
  if (!on_gpus) return {host_device(options)};
  std::vector<Device> devices;
  for (const DeviceInfo& gpu : chosen_gpus(options)) {
    devices.push_back({device_name(options.placement, "gpu" + std::to_string(gpu.index)), kCuda,
                       gpu, gpu_memory_budget(options, gpu)});
  }
  return devices;
}

std::vector<std::optional<std::string>> start_gpus(const std::vector<DeviceInfo>& gpus) {
  // Each takes a good part of a second. The caller's thread also keeps its current device.
  std::vector<std::future<std::optional<std::string>>> starts;
  starts.reserve(gpus.size());
  for (const DeviceInfo& gpu : gpus)
    starts.push_back(std::async(std::launch::async, start_gpu, gpu));
  std::vector<std::optional<std::string>> obstacles;
  obstacles.reserve(gpus.size());
  for (auto& start : starts) obstacles.push_back(start.get());
  return obstacles;
}

std::vector<Device> choose_devices(const BackendOptions& options, const JobContext& context,
                                   bool worth_a_gpu) {
  if (options.kind != BackendKind::kAuto) return candidate_devices(options, worth_a_gpu);
  std::vector<Device> candidates;
  try {
    candidates = candidate_devices(options, worth_a_gpu);
  } catch (const DeviceFault& fault) {
    warn(context, fault.what(), /*on_cpu=*/true);
    return {host_device(options)};
  }
  std::vector<DeviceInfo> gpus;
  for (const Device& device : candidates) {
    if (device.gpu) gpus.push_back(*device.gpu);
  }
  if (gpus.empty()) return candidates;

  const std::vector<std::optional<std::string>> obstacles = start_gpus(gpus);
  const bool on_cpu = std::ranges::count(obstacles, std::optional<std::string>()) == 0;
  std::vector<Device> ready;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (const std::optional<std::string>& obstacle = obstacles[i]) {
      warn(context, candidates[i].name + ": " + *obstacle, on_cpu);
    } else {
      ready.push_back(candidates[i]);
    }
  }
  if (on_cpu) ready.push_back(host_device(options));
  return ready;
}

std::unique_ptr<Backend> open_backend(const BackendOptions& options, const JobContext& context,
                                      bool worth_a_gpu) {
  return choose_devices(options, context, worth_a_gpu).front().open();
}

bool gpus_end_first(const Workload& work, std::size_t threads, std::size_t gpus) {
  constexpr double kStartSeconds = 0.4;
  const auto on_host = [&](double seconds) {
    return std::max((work.reading + seconds) / static_cast<double>(threads), work.in_order);
  };
  const double on_gpus = std::max(on_host(work.feeding), work.on_gpu / static_cast<double>(gpus));
  return kStartSeconds + on_gpus < on_host(work.on_cpu);
}

bool worth_a_gpu(const Workload& work, const BackendOptions& options) {
  const std::size_t threads = std::min<std::size_t>(cpu::thread_count(), system::limits().cores);
  // Counting the GPUs starts their driver, so it is done only where their number decides.
  if (options.kind != BackendKind::kAuto || gpus_end_first(work, threads, 1)) return true;
  try {
    return gpus_end_first(work, threads, SIZE_MAX) &&
           gpus_end_first(work, threads, list_devices().size());
  } catch (const Error&) {
    return false;
  }
}

}  // namespace gridmate
