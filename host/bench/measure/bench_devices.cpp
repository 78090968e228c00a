#include "host/bench/measure/bench_devices.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <future>
#include <thread>

#include "core/error.hpp"
#include "host/cluster/device_pool.hpp"
#include "host/cpu/threads.hpp"

namespace gridmate::jobs::bench {
namespace {

constexpr double kLongestTick = 0.1;

std::atomic<int> running_threads = 0;

/// Exit handlers run in reverse order, so this one comes before those of a driver that is in use.
void skip_clean_up_while_threads_run() {
  on_exit(
      [](int status, void* /*argument*/) {
        if (running_threads == 0) return;
        std::fflush(nullptr);
        _exit(status);
      },
      nullptr);
}

/// The thread of some work, which is joined if the work has ended, and else left behind.
class Watched {
 public:
  explicit Watched(std::function<void(const Heartbeat&)> work) {
    std::packaged_task<void()> task([work = std::move(work), signs = signs_] {
      work([signs] {
        if (signs->abandoned) throw Error("the work was abandoned");
        signs->pulsed = true;
      });
    });
    outcome_ = task.get_future().share();
    thread_ = std::thread([task = std::move(task)]() mutable {
      ++running_threads;
      task();
      --running_threads;
    });
  }

  ~Watched() {
    if (ends_within(0)) {
      thread_.join();
    } else {
      signs_->abandoned = true;
      thread_.detach();
      skip_clean_up_while_threads_run();
    }
  }

  bool ends_within(double seconds) const {
    return outcome_.wait_for(std::chrono::duration<double>(seconds)) == std::future_status::ready;
  }

  bool take_pulse() { return signs_->pulsed.exchange(false); }
  void rethrow() const { outcome_.get(); }

 private:
  struct Signs {
    std::atomic<bool> pulsed = false;
    std::atomic<bool> abandoned = false;
  };

  std::shared_ptr<Signs> signs_ = std::make_shared<Signs>();
  std::shared_future<void> outcome_;
  std::thread thread_;
};

std::string processor_model() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("model name")) {
      return std::string(trim(std::string_view(line).substr(line.find(':') + 1)));
    }
  }
  return "an unnamed processor";
}

std::string kind_of(const Device& device) {
  const std::string description = device.description();
  if (device.gpu) return fmt::format("{} with {} SMs", description, device.gpu->multiprocessors);
  const std::string threads = device.kind == BackendKind::kReference
                                  ? fmt::format(" (threads: {})", cpu::thread_count())
                                  : "";
  return fmt::format("{}{} on {}", description, threads, processor_model());
}

std::string cuda_version(int number) {
  return fmt::format("{}.{}", number / 1000, number % 1000 / 10);
}

Identity identity_of(const Device& device) {
  Identity identity{.name = device.name, .host = host_name(), .kind = kind_of(device)};
  if (device.gpu) {
    identity.uuid = device.gpu->uuid;
    identity.pci_address = device.gpu->pci_address;
    identity.driver_version = cuda_version(device.gpu->driver_version);
    identity.runtime_version = cuda_version(device.gpu->runtime_version);
  }
  return identity;
}

OpenDevice open_device(Device device) {
  OpenDevice opened{.memory = device.open_memory(), .on_host = !device.gpu};
  // A job has one engine. Here there are several, and the blocks of the copies beside them.
  if (device.gpu) device.memory = opened.memory->free_bytes() / 4 * 3;
  const std::unique_ptr<Backend> backend = device.open();
  opened.perft = backend->perft_engine();
  opened.labels = backend->label_engine();
  opened.for_jobs = std::make_unique<DevicePool>(std::vector{device}, JobContext{});
  return opened;
}

OpenDevice open_path(const Device& device, const std::string& uuid) {
  const std::vector<DeviceInfo> visible = list_devices();
  const auto found = std::ranges::find(visible, uuid, &DeviceInfo::uuid);
  if (found == visible.end()) throw OutOfReach("its rank cannot see that GPU");
  if (const std::optional<std::string> obstacle = start_gpus({*found}).at(0))
    throw OutOfReach(*obstacle);
  Device other = device;
  other.gpu = *found;
  return {.memory = device.open_memory(), .on_host = false, .peer = other.open_memory()};
}

BenchDevice absentee(const Placement& placement, Status status, const std::string& problem) {
  BenchDevice bench_device;
  bench_device.result.identity = {.name = device_name(placement, "gpu"), .host = host_name()};
  bench_device.result.fail(status, problem);
  return bench_device;
}

}  // namespace

bool run_watched(std::function<void(const Heartbeat&)> work, double patience,
                 const std::function<void()>& while_waiting) {
  Watched watched(std::move(work));
  // Ticks are counted instead of time, so a process that was suspended blames no device for it.
  const double tick = std::min(kLongestTick, patience);
  for (int silent_ticks = 0; !watched.ends_within(tick); while_waiting()) {
    silent_ticks = watched.take_pulse() ? 0 : silent_ticks + 1;
    if (silent_ticks * tick >= patience) return false;
  }
  watched.rethrow();
  return true;
}

std::vector<BenchDevice> find_bench_devices(const BackendOptions& options, double patience) {
  if (options.placement.turn_on_gpu > 0) return {};
  BackendOptions alone = options;
  alone.placement.ranks_on_gpu = 1;

  // A job leaves out the GPUs that cannot start, but then a broken machine would pass this one.
  const auto devices = std::make_shared<std::vector<Device>>();
  try {
    if (!run_watched([=](const Heartbeat&) { *devices = candidate_devices(alone); }, patience)) {
      return {absentee(options.placement, Status::kHung,
                       fmt::format("hung: the driver listed no GPU in {} s", patience))};
    }
  } catch (const DeviceFault& fault) {
    return {absentee(options.placement, Status::kFault, fmt::format("faulted: {}", fault.what()))};
  } catch (const Error& error) {
    return {
        absentee(options.placement, Status::kMissing, fmt::format("is missing: {}", error.what()))};
  }
  std::vector<BenchDevice> bench_devices;
  for (const Device& device : *devices) {
    BenchDevice& bench_device = bench_devices.emplace_back();
    bench_device.result.identity = identity_of(device);
    bench_device.open = [device] { return open_device(device); };
    if (device.gpu) bench_device.open_path = std::bind_front(open_path, device);
    bench_device.setting = {
        .backend = std::string(kBackendNames.at(static_cast<std::size_t>(device.kind))),
        .threads = cpu::thread_count(),
        .memory = options.memory};
  }
  return bench_devices;
}

}  // namespace gridmate::jobs::bench
