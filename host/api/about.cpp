#include "host/jobs/backends.hpp"
#include "include/gridmate/gridmate.hpp"

namespace gridmate {

std::string_view version() { return GRIDMATE_VERSION; }

Devices devices() {
  Devices found{.cpu = jobs::open_backend({.kind = jobs::BackendKind::kCpu})->description()};
  try {
    for (const DeviceInfo& gpu : jobs::list_devices()) {
      found.gpus.push_back({gpu.index, gpu.name, gpu.memory, gpu.multiprocessors,
                            gpu.compute_capability, gpu.pci_address, gpu.uuid});
    }
  } catch (const Error& no_gpu) {
    found.why_no_gpu = no_gpu.what();
  }
  return found;
}

}  // namespace gridmate
