#include "host/bench/measure/nvml.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

namespace gridmate::jobs::bench {
namespace nvml {

// The numbers and the one struct of nvml.h that are needed. Its enums are as wide as an int.
constexpr int kSuccess = 0;
constexpr int kErrorNotSupported = 3;
constexpr int kClockSm = 1;
constexpr int kClockMemory = 2;
constexpr int kTemperatureGpu = 0;
constexpr int kCorrected = 0;
constexpr int kUncorrected = 1;
constexpr int kSinceDriverLoaded = 0;

struct Temperature {
  unsigned version = sizeof(Temperature) | 1U << 24;
  int sensor = kTemperatureGpu;
  int celsius = 0;
};

}  // namespace nvml

bool Sensors::has(const char* function) const { return dlsym(library_, function) != nullptr; }

template <class... Arguments>
bool Sensors::call(const char* function, Arguments... arguments) {
  const auto address = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, function));
  std::string cause = "this NVML lacks it";
  if (address != nullptr) {
    const int status = address(arguments...);
    if (status == nvml::kSuccess) return true;
    if (status == nvml::kErrorNotSupported && device_ != nullptr) return false;  // no such sensor
    const auto text = reinterpret_cast<const char* (*)(int)>(dlsym(library_, "nvmlErrorString"));
    cause = text != nullptr ? text(status) : fmt::format("error {}", status);
  }
  if (telemetry_.trouble.empty()) telemetry_.trouble = fmt::format("{}: {}", function, cause);
  return false;
}

template <class Number, class... Enums>
std::optional<Number> Sensors::ask(const char* function, Enums... enums) {
  Number number = 0;
  return call(function, device_, enums..., &number) ? std::optional(number) : std::nullopt;
}

std::optional<double> Sensors::watts(const char* function) {
  const std::optional<unsigned> milliwatts = ask(function);
  return milliwatts ? std::optional(*milliwatts / 1000.0) : std::nullopt;
}

std::optional<double> Sensors::temperature() {
  constexpr const char* kNewer = "nvmlDeviceGetTemperatureV";
  if (!has(kNewer)) return ask("nvmlDeviceGetTemperature", nvml::kTemperatureGpu);
  nvml::Temperature answer;
  return call(kNewer, device_, &answer) ? std::optional<double>(answer.celsius) : std::nullopt;
}

Sensors::Sensors(const std::string& pci_address, const char* library)
    : library_(dlopen(library, RTLD_NOW | RTLD_LOCAL)) {
  if (library_ == nullptr) {
    telemetry_.trouble = fmt::format("NVML cannot be loaded: {}", dlerror());
    return;
  }
  started_ = call("nvmlInit_v2");
  // CUDA and NVML number the GPUs differently, and a MIG instance has a UUID of its own.
  void* device = nullptr;
  if (!started_ || !call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &device)) return;
  device_ = device;

  Gauges& nominal = telemetry_.nominal;
  nominal[kSmClock] = ask("nvmlDeviceGetMaxClockInfo", nvml::kClockSm);
  nominal[kMemoryClock] = ask("nvmlDeviceGetMaxClockInfo", nvml::kClockMemory);
  nominal[kPowerLimit] = watts("nvmlDeviceGetPowerManagementDefaultLimit");
  nominal[kPcieWidth] = ask("nvmlDeviceGetMaxPcieLinkWidth");
  nominal[kPcieGeneration] = ask("nvmlDeviceGetMaxPcieLinkGeneration");
}

Sensors::~Sensors() {
  if (started_) call("nvmlShutdown");
}

void Sensors::read(double seconds) {
  if (device_ == nullptr) return;
  using Wide = unsigned long long;
  constexpr const char* kReasons = "nvmlDeviceGetCurrentClocksEventReasons";
  constexpr const char* kErrors = "nvmlDeviceGetTotalEccErrors";
  Reading& reading = telemetry_.readings.emplace_back(Reading{seconds});
  // These two come first, as they change soonest once the work has stopped.
  reading.throttles =
      ask<Wide>(has(kReasons) ? kReasons : "nvmlDeviceGetCurrentClocksThrottleReasons");
  Gauges& values = reading.values;
  values[kSmClock] = ask("nvmlDeviceGetClockInfo", nvml::kClockSm);
  values[kMemoryClock] = ask("nvmlDeviceGetClockInfo", nvml::kClockMemory);
  values[kTemperature] = temperature();
  values[kPower] = watts("nvmlDeviceGetPowerUsage");
  values[kPowerLimit] = watts("nvmlDeviceGetEnforcedPowerLimit");
  values[kPcieWidth] = ask("nvmlDeviceGetCurrPcieLinkWidth");
  values[kPcieGeneration] = ask("nvmlDeviceGetCurrPcieLinkGeneration");
  values[kCorrectedErrors] = ask<Wide>(kErrors, nvml::kCorrected, nvml::kSinceDriverLoaded);
  values[kUncorrectedErrors] = ask<Wide>(kErrors, nvml::kUncorrected, nvml::kSinceDriverLoaded);
}

}  // namespace gridmate::jobs::bench
