#pragma once

// A GPU's sensors, through NVIDIA's management library. That comes with the driver, so it is loaded
// at run time, and gridmate builds without its header.

#include <dlfcn.h>
#include <fmt/format.h>

#include <string>

#include "host/bench/telemetry.hpp"

namespace gridmate::jobs::bench {

namespace nvml {

// The numbers and the one struct of nvml.h that are needed. Its enums are as wide as an int.
inline constexpr int kSuccess = 0;
inline constexpr int kErrorNotSupported = 3;
inline constexpr int kClockSm = 1;
inline constexpr int kClockMemory = 2;
inline constexpr int kTemperatureGpu = 0;
inline constexpr int kCorrected = 0;
inline constexpr int kUncorrected = 1;
inline constexpr int kSinceDriverLoaded = 0;

struct Temperature {
  unsigned version = sizeof(Temperature) | 1U << 24;
  int sensor = kTemperatureGpu;
  int celsius = 0;
};

}  // namespace nvml

/// Nothing here throws: what cannot be read is left empty, and the telemetry says why.
class Sensors {
 public:
  explicit Sensors(const std::string& pci_address, const char* library = "libnvidia-ml.so.1")
      : library_(dlopen(library, RTLD_NOW | RTLD_LOCAL)) {
    if (library_ == nullptr) {
      telemetry_.trouble = fmt::format("NVML cannot be loaded: {}", dlerror());
      return;
    }
    started_ = call("nvmlInit_v2");
    // CUDA and NVML number the GPUs differently, and a MIG instance has a UUID of its own.
    void* device = nullptr;
    if (!started_ || !call("nvmlDeviceGetHandleByPciBusId_v2", pci_address.c_str(), &device))
      return;
    device_ = device;

    Gauges& nominal = telemetry_.nominal;
    nominal[kSmClock] = ask("nvmlDeviceGetMaxClockInfo", nvml::kClockSm);
    nominal[kMemoryClock] = ask("nvmlDeviceGetMaxClockInfo", nvml::kClockMemory);
    nominal[kPowerLimit] = watts("nvmlDeviceGetPowerManagementDefaultLimit");
    nominal[kPcieWidth] = ask("nvmlDeviceGetMaxPcieLinkWidth");
    nominal[kPcieGeneration] = ask("nvmlDeviceGetMaxPcieLinkGeneration");
  }

  Sensors(const Sensors&) = delete;
  Sensors& operator=(const Sensors&) = delete;

  ~Sensors() {
    if (started_) call("nvmlShutdown");
  }

  void read(double seconds) {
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

  const Telemetry& telemetry() const { return telemetry_; }

 private:
  bool has(const char* function) const { return dlsym(library_, function) != nullptr; }

  /// Returns whether it succeeded.
  template <class... Arguments>
  bool call(const char* function, Arguments... arguments) {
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

  /// For the functions that take a device, some enums, and where to put a number.
  template <class Number = unsigned, class... Enums>
  std::optional<Number> ask(const char* function, Enums... enums) {
    Number number = 0;
    return call(function, device_, enums..., &number) ? std::optional(number) : std::nullopt;
  }

  std::optional<double> watts(const char* function) {
    const std::optional<unsigned> milliwatts = ask(function);
    return milliwatts ? std::optional(*milliwatts / 1000.0) : std::nullopt;
  }

  std::optional<double> temperature() {
    constexpr const char* kNewer = "nvmlDeviceGetTemperatureV";
    if (!has(kNewer)) return ask("nvmlDeviceGetTemperature", nvml::kTemperatureGpu);
    nvml::Temperature answer;
    return call(kNewer, device_, &answer) ? std::optional<double>(answer.celsius) : std::nullopt;
  }

  void* library_ = nullptr;  ///< never closed, as it may have threads of its own
  bool started_ = false;
  void* device_ = nullptr;
  Telemetry telemetry_;
};

}  // namespace gridmate::jobs::bench
