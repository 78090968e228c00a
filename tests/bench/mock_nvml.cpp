// Stands in for libnvidia-ml.so.1. MOCK_NVML lists the ailments of its GPUs, as in "hot,narrow".
// Built with MOCK_OLD_DRIVER, it has the functions that newer drivers deprecate instead.

#include <nvml.h>

#include <cstdlib>
#include <cstring>

struct nvmlDevice_st {
  unsigned long long corrected = 0;
};

namespace {

// Each GPU has a thread of its own.
thread_local nvmlDevice_st gpu;
thread_local int starts = 0;

bool ails(const char* how) {
  const char* ailments = std::getenv("MOCK_NVML");
  return ailments != nullptr && std::strstr(ailments, how) != nullptr;
}

template <class Number>
nvmlReturn_t answer(nvmlDevice_t device, Number* out, unsigned long long value) {
  if (starts == 0) return NVML_ERROR_UNINITIALIZED;
  if (device != &gpu) return NVML_ERROR_INVALID_ARGUMENT;
  if (ails("lost")) return NVML_ERROR_GPU_IS_LOST;
  *out = static_cast<Number>(value);
  return NVML_SUCCESS;
}

nvmlReturn_t clock_of(nvmlDevice_t device, nvmlClockType_t type, unsigned* out, unsigned sm_clock) {
  if (type != NVML_CLOCK_SM && type != NVML_CLOCK_MEM) return NVML_ERROR_INVALID_ARGUMENT;
  return answer(device, out, type == NVML_CLOCK_SM ? sm_clock : 2619);
}

template <class Number>
nvmlReturn_t celsius(nvmlDevice_t device, nvmlTemperatureSensors_t sensor, Number* out) {
  if (sensor != NVML_TEMPERATURE_GPU) return NVML_ERROR_INVALID_ARGUMENT;
  return answer(device, out, ails("hot") ? 91 : 60);
}

unsigned long long reasons() {
  return ails("hot")
             ? nvmlClocksThrottleReasonHwThermalSlowdown | nvmlClocksThrottleReasonHwSlowdown
             : nvmlClocksEventReasonSwPowerCap;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

nvmlReturn_t nvmlInit_v2() {
  if (ails("unloaded")) return NVML_ERROR_DRIVER_NOT_LOADED;
  ++starts;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlShutdown() { return starts-- > 0 ? NVML_SUCCESS : NVML_ERROR_UNINITIALIZED; }

const char* nvmlErrorString(nvmlReturn_t status) {
  if (status == NVML_ERROR_DRIVER_NOT_LOADED) return "Driver Not Loaded";
  return status == NVML_ERROR_GPU_IS_LOST ? "GPU is lost" : "Not Found";
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char* address, nvmlDevice_t* device) {
  *device = &gpu;
  return std::strchr(address, ':') != nullptr ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}

#define MOCK_GAUGE(name, value)                                          \
  nvmlReturn_t nvmlDeviceGet##name(nvmlDevice_t device, unsigned* out) { \
    return answer(device, out, value);                                   \
  }

MOCK_GAUGE(PowerUsage, 412'500)
MOCK_GAUGE(EnforcedPowerLimit, ails("capped") ? 350'000 : 700'000)
MOCK_GAUGE(PowerManagementDefaultLimit, 700'000)
MOCK_GAUGE(CurrPcieLinkWidth, ails("narrow") ? 4 : 16)
MOCK_GAUGE(MaxPcieLinkWidth, 16)
MOCK_GAUGE(CurrPcieLinkGeneration, 5)
MOCK_GAUGE(MaxPcieLinkGeneration, 5)

nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned* out) {
  return clock_of(device, type, out, 1980);
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type, unsigned* out) {
  return clock_of(device, type, out, ails("hot") || ails("capped") ? 1110 : 1950);
}

nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, nvmlMemoryErrorType_t type,
                                         nvmlEccCounterType_t counter, unsigned long long* out) {
  if (ails("no_ecc")) return NVML_ERROR_NOT_SUPPORTED;
  if (counter != NVML_VOLATILE_ECC) return NVML_ERROR_INVALID_ARGUMENT;
  if (type != NVML_MEMORY_ERROR_TYPE_CORRECTED) return answer(device, out, 0);
  if (ails("flaky")) ++gpu.corrected;
  return answer(device, out, gpu.corrected);
}

#ifdef MOCK_OLD_DRIVER
nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor,
                                      unsigned* out) {
  return celsius(device, sensor, out);
}

nvmlReturn_t nvmlDeviceGetCurrentClocksThrottleReasons(nvmlDevice_t device,
                                                       unsigned long long* out) {
  return answer(device, out, reasons());
}
#else
nvmlReturn_t nvmlDeviceGetTemperatureV(nvmlDevice_t device, nvmlTemperature_t* out) {
  if (out->version != nvmlTemperature_v1) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
  return celsius(device, out->sensorType, &out->temperature);
}

nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t device, unsigned long long* out) {
  return answer(device, out, reasons());
}
#endif

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
