// Stands in for libnvidia-ml.so.1. MOCK_NVML lists the ailments of its GPUs, as in "hot,narrow".
// Built with MOCK_OLD_DRIVER, it has the functions that newer drivers deprecate instead.

#include <cstdlib>
#include <cstring>

namespace {

enum Return {
  kOk = 0,
  kUninitialised = 1,
  kInvalid = 2,
  kNotSupported = 3,
  kNotFound = 6,
  kNoDriver = 9,
  kLost = 15
};

struct Gpu {
  unsigned long long corrected = 0;
};

// Each GPU has a thread of its own.
thread_local Gpu gpu;
thread_local int starts = 0;

bool ails(const char* how) {
  const char* ailments = std::getenv("MOCK_NVML");
  return ailments != nullptr && std::strstr(ailments, how) != nullptr;
}

template <class Number>
Return answer(const void* device, Number* out, unsigned long long value) {
  if (starts == 0) return kUninitialised;
  if (device != &gpu) return kInvalid;
  if (ails("lost")) return kLost;
  *out = static_cast<Number>(value);
  return kOk;
}

Return clock_of(const void* device, int type, unsigned* out, unsigned sm_clock) {
  return type == 1 || type == 2 ? answer(device, out, type == 1 ? sm_clock : 2619) : kInvalid;
}

unsigned celsius() { return ails("hot") ? 91 : 60; }
unsigned long long reasons() { return ails("hot") ? 0x48 : 0x4; }

}  // namespace

extern "C" {

int nvmlInit_v2() {
  if (ails("unloaded")) return kNoDriver;
  ++starts;
  return kOk;
}

int nvmlShutdown() { return starts-- > 0 ? kOk : kUninitialised; }

const char* nvmlErrorString(int status) {
  if (status == kNoDriver) return "Driver Not Loaded";
  return status == kLost ? "GPU is lost" : "Not Found";
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** device) {
  *device = &gpu;
  return std::strchr(address, ':') != nullptr ? kOk : kNotFound;
}

#define MOCK_GAUGE(name, value) \
  int nvmlDeviceGet##name(void* device, unsigned* out) { return answer(device, out, value); }

MOCK_GAUGE(PowerUsage, 412'500)
MOCK_GAUGE(EnforcedPowerLimit, ails("capped") ? 350'000 : 700'000)
MOCK_GAUGE(PowerManagementDefaultLimit, 700'000)
MOCK_GAUGE(CurrPcieLinkWidth, ails("narrow") ? 4 : 16)
MOCK_GAUGE(MaxPcieLinkWidth, 16)
MOCK_GAUGE(CurrPcieLinkGeneration, 5)
MOCK_GAUGE(MaxPcieLinkGeneration, 5)

int nvmlDeviceGetMaxClockInfo(void* device, int type, unsigned* out) {
  return clock_of(device, type, out, 1980);
}

int nvmlDeviceGetClockInfo(void* device, int type, unsigned* out) {
  return clock_of(device, type, out, ails("hot") || ails("capped") ? 1110 : 1950);
}

int nvmlDeviceGetTotalEccErrors(void* device, int type, int counter, unsigned long long* out) {
  if (ails("no_ecc")) return kNotSupported;
  if (counter != 0) return kInvalid;
  if (type == 0 && ails("flaky")) ++gpu.corrected;
  return answer(device, out, type == 0 ? gpu.corrected : 0);
}

#ifdef MOCK_OLD_DRIVER
int nvmlDeviceGetTemperature(void* device, int sensor, unsigned* out) {
  return sensor == 0 ? answer(device, out, celsius()) : kInvalid;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void* device, unsigned long long* out) {
  return answer(device, out, reasons());
}
#else
/// The struct is three words: its size and version, the sensor, and the answer.
int nvmlDeviceGetTemperatureV(void* device, int* words) {
  return words[0] == 0x0100000c && words[1] == 0 ? answer(device, &words[2], celsius()) : kInvalid;
}

int nvmlDeviceGetCurrentClocksEventReasons(void* device, unsigned long long* out) {
  return answer(device, out, reasons());
}
#endif

}  // extern "C"
