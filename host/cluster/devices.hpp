#pragma once

// The one place that picks a backend, and the only one that knows whether CUDA was built.

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/backend.hpp"
#include "core/device_info.hpp"
#include "core/gpu_array.hpp"
#include "core/memory_probe.hpp"
#include "host/system/job_context.hpp"

namespace gridmate {

enum class BackendKind { kAuto, kCuda, kCpu, kReference };

/// In the order of BackendKind.
inline constexpr std::array<std::string_view, 4> kBackendNames = {"auto", "cuda", "cpu",
                                                                  "reference"};

/// Where a process stands among the ranks of a job. See cluster/sharing.hpp.
struct Placement {
  std::optional<int> rank;  ///< none in a plain run
  int ranks_on_host = 1;
  int ranks_on_gpu = 1;  ///< more only where there are more ranks than GPUs
  int turn_on_gpu = 0;   ///< 0 for the first of those
};

struct BackendOptions {
  BackendKind kind = BackendKind::kAuto;
  std::vector<int> devices;  ///< the GPUs that may be used; empty for all
  std::size_t memory = 0;    ///< 0 for most of a GPU's free memory, or a quarter of the host's
  Placement placement;
  int threads = 0;  ///< 0 for one for each core

  /// Whether it names GPUs for a backend that uses none.
  bool has_unused_devices() const {
    return !devices.empty() && (kind == BackendKind::kCpu || kind == BackendKind::kReference);
  }
};

/// A GPU, the CPU or the reference, before it is opened.
struct Device {
  std::string name;  ///< unique in a job, as in "node7/gpu1" or "node7/rank3/cpu"
  BackendKind kind = BackendKind::kCpu;
  std::optional<DeviceInfo> gpu;
  std::size_t memory = 0;

  std::unique_ptr<Backend> open() const;
  std::unique_ptr<MemoryProbe> open_memory() const;

  /// That of its backend, without the cost of opening a GPU.
  std::string description() const;
};

std::string host_name();

/// A rank may number its GPUs in its own way, so a GPU's name has the rank too.
std::string device_name(const Placement& placement, const std::string& device);

/// Every visible GPU. Throws an Error that says why when there is none: a DeviceFault if there is a
/// driver, and it fails.
std::vector<DeviceInfo> list_devices();

/// The bytes that a job may keep on the host.
std::size_t host_memory_budget(const BackendOptions& options);

/// The GPUs of this process, or else one device on the host. `kAuto` takes GPUs if there are any
/// and the job is `worth_a_gpu`. No GPU is started, so some may turn out to be of no use. Throws a
/// DeviceFault if the driver fails.
std::vector<Device> candidate_devices(const BackendOptions& options, bool worth_a_gpu = true);

/// Starts these GPUs. For each, gives why it is of no use and the cure, or nothing if it is ready.
std::vector<std::optional<std::string>> start_gpus(const std::vector<DeviceInfo>& gpus);

/// The devices that a job runs on. `kAuto` leaves out the candidates that cannot start, with a
/// warning for each, and takes the CPU if none is left. `kCuda` never falls back.
std::vector<Device> choose_devices(const BackendOptions& options, const JobContext& context = {},
                                   bool worth_a_gpu = true);

/// Throws if there is no such GPU, or it cannot start.
std::unique_ptr<GpuArrayMaker> open_array_maker(int gpu);

/// The first of those that choose_devices() gives.
std::unique_ptr<Backend> open_backend(const BackendOptions& options, const JobContext& context = {},
                                      bool worth_a_gpu = true);

}  // namespace gridmate
