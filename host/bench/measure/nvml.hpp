#pragma once

// A GPU's sensors, through NVIDIA's management library. That comes with the driver, so it is loaded
// at run time.

#include <dlfcn.h>
#include <fmt/format.h>
#include <nvml.h>

#include <string>

#include "host/bench/telemetry.hpp"

namespace gridmate::jobs::bench {

/// A function of the library, with the type that its header gives it. Drivers differ in which they
/// have.
#define GRIDMATE_NVML(name) find<decltype(name)>(#name)

/// Nothing here throws: what cannot be read is left empty, and the telemetry says why.
class Sensors {
 public:
  explicit Sensors(const std::string& pci_address, const char* library = "libnvidia-ml.so.1")
      : library_(dlopen(library, RTLD_NOW | RTLD_LOCAL)) {
    if (library_ == nullptr) {
      telemetry_.trouble = fmt::format("NVML cannot be loaded: {}", dlerror());
      return;
    }
    started_ = call(GRIDMATE_NVML(nvmlInit_v2));
    // CUDA and NVML number the GPUs differently, and a MIG instance has a UUID of its own.
    nvmlDevice_t device = nullptr;
    if (!started_ ||
        !call(GRIDMATE_NVML(nvmlDeviceGetHandleByPciBusId_v2), pci_address.c_str(), &device))
      return;
    device_ = device;

    Gauges& nominal = telemetry_.nominal;
    nominal[kSmClock] = ask(GRIDMATE_NVML(nvmlDeviceGetMaxClockInfo), NVML_CLOCK_SM);
    nominal[kMemoryClock] = ask(GRIDMATE_NVML(nvmlDeviceGetMaxClockInfo), NVML_CLOCK_MEM);
    nominal[kPowerLimit] = watts(ask(GRIDMATE_NVML(nvmlDeviceGetPowerManagementDefaultLimit)));
    nominal[kPcieWidth] = ask(GRIDMATE_NVML(nvmlDeviceGetMaxPcieLinkWidth));
    nominal[kPcieGeneration] = ask(GRIDMATE_NVML(nvmlDeviceGetMaxPcieLinkGeneration));
  }

  Sensors(const Sensors&) = delete;
  Sensors& operator=(const Sensors&) = delete;

  ~Sensors() {
    if (started_) call(GRIDMATE_NVML(nvmlShutdown));
  }

  void read(double seconds) {
    if (device_ == nullptr) return;
    Reading& reading = telemetry_.readings.emplace_back(Reading{seconds});
    // These two come first, as they change soonest once the work has stopped.
    reading.throttles = throttles();
    Gauges& values = reading.values;
    values[kSmClock] = ask(GRIDMATE_NVML(nvmlDeviceGetClockInfo), NVML_CLOCK_SM);
    values[kMemoryClock] = ask(GRIDMATE_NVML(nvmlDeviceGetClockInfo), NVML_CLOCK_MEM);
    values[kTemperature] = temperature();
    values[kPower] = watts(ask(GRIDMATE_NVML(nvmlDeviceGetPowerUsage)));
    values[kPowerLimit] = watts(ask(GRIDMATE_NVML(nvmlDeviceGetEnforcedPowerLimit)));
    values[kPcieWidth] = ask(GRIDMATE_NVML(nvmlDeviceGetCurrPcieLinkWidth));
    values[kPcieGeneration] = ask(GRIDMATE_NVML(nvmlDeviceGetCurrPcieLinkGeneration));
    values[kCorrectedErrors] = errors(NVML_MEMORY_ERROR_TYPE_CORRECTED);
    values[kUncorrectedErrors] = errors(NVML_MEMORY_ERROR_TYPE_UNCORRECTED);
  }

  const Telemetry& telemetry() const { return telemetry_; }

 private:
  using Wide = unsigned long long;

  template <class Signature>
  struct Function {
    const char* name;
    Signature* address;  ///< null if this driver lacks it
  };

  template <class Signature>
  Function<Signature> find(const char* name) const {
    return {name, reinterpret_cast<Signature*>(dlsym(library_, name))};
  }

  /// Returns whether it succeeded.
  bool call(auto function, auto... arguments) {
    const nvmlReturn_t status = function.address != nullptr ? function.address(arguments...)
                                                            : NVML_ERROR_FUNCTION_NOT_FOUND;
    if (status == NVML_SUCCESS) return true;
    if (status == NVML_ERROR_NOT_SUPPORTED && device_ != nullptr) return false;  // no such sensor
    const auto text = GRIDMATE_NVML(nvmlErrorString).address;
    if (telemetry_.trouble.empty()) {
      telemetry_.trouble =
          fmt::format("{}: {}", function.name, text != nullptr ? text(status) : "this is no NVML");
    }
    return false;
  }

  /// For the functions that take a device, some enums, and where to put a number.
  template <class Number = unsigned>
  std::optional<Number> ask(auto function, auto... enums) {
    Number number = 0;
    return call(function, device_, enums..., &number) ? std::optional(number) : std::nullopt;
  }

  static std::optional<double> watts(std::optional<unsigned> milliwatts) {
    return milliwatts ? std::optional(*milliwatts / 1000.0) : std::nullopt;
  }

  std::optional<Wide> errors(nvmlMemoryErrorType_t type) {
    return ask<Wide>(GRIDMATE_NVML(nvmlDeviceGetTotalEccErrors), type, NVML_VOLATILE_ECC);
  }

  // Older drivers have only the functions that are now deprecated.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  std::optional<Wide> throttles() {
    const auto newer = GRIDMATE_NVML(nvmlDeviceGetCurrentClocksEventReasons);
    if (newer.address != nullptr) return ask<Wide>(newer);
    return ask<Wide>(GRIDMATE_NVML(nvmlDeviceGetCurrentClocksThrottleReasons));
  }

  std::optional<double> temperature() {
    const auto newer = GRIDMATE_NVML(nvmlDeviceGetTemperatureV);
    if (newer.address == nullptr)
      return ask(GRIDMATE_NVML(nvmlDeviceGetTemperature), NVML_TEMPERATURE_GPU);
    nvmlTemperature_t answer{.version = nvmlTemperature_v1, .sensorType = NVML_TEMPERATURE_GPU};
    return call(newer, device_, &answer) ? std::optional<double>(answer.temperature) : std::nullopt;
  }
#pragma GCC diagnostic pop

  void* library_ = nullptr;  ///< never closed, as it may have threads of its own
  bool started_ = false;
  nvmlDevice_t device_ = nullptr;
  Telemetry telemetry_;
};

#undef GRIDMATE_NVML

}  // namespace gridmate::jobs::bench
