#pragma once

// The one place that picks a backend, and the only one that knows whether CUDA was built.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "core/engines/backend.hpp"
#include "core/engines/device.hpp"
#include "host/system/job_context.hpp"

namespace gridmate {

class BoardEngine;

/// One of several runs that share a job without talking to each other, as in `--shard 3/16`.
struct Shard {
  std::uint32_t index = 0;  ///< from 0; users count from 1
  std::uint32_t count = 1;

  bool is_whole() const { return count == 1; }

  /// Things are dealt in turn, so that a run of large ones is shared too.
  bool owns(std::uint64_t number) const { return number % count == index; }
};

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

/// As in "node7", or among ranks "node7/rank3".
std::string process_name(const std::string& host, std::optional<int> rank);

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

/// The GPU that "cuda:1" names, this thread's current one for "cuda", or kHost for "cpu".
int gpu_named(std::string_view device);

/// `threads` is for kHost. Throws if there is no such GPU, or it cannot start.
std::shared_ptr<BoardEngine> open_board_engine(int gpu, int threads);

/// The first of those that choose_devices() gives.
std::unique_ptr<Backend> open_backend(const BackendOptions& options, const JobContext& context = {},
                                      bool worth_a_gpu = true);

// Whether a job would end sooner on the GPUs than on the CPU. The CPU's rates that go into this are
// measured and the GPU's are modelled, for an H100: see docs/performance.md.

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
