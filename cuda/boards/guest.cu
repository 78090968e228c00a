#include "cuda/boards/guest.cuh"

#include <dlfcn.h>
#include <unistd.h>

#include "cuda/backend.hpp"

namespace gridmate::cuda {
namespace {

/// cudaSetDevice() makes a context, of hundreds of megabytes. A thread that has chosen no device is
/// said to be on device 0, so to go back that way would start that GPU. The driver can put back the
/// very context that there was, or none. It is looked up, since gridmate also runs without one.
struct Contexts {
  Contexts() {
    void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (driver == nullptr) return;
    get = reinterpret_cast<decltype(get)>(dlsym(driver, "cuCtxGetCurrent"));
    set = reinterpret_cast<decltype(set)>(dlsym(driver, "cuCtxSetCurrent"));
  }

  int (*get)(void**) = nullptr;  ///< both give 0 for success
  int (*set)(void*) = nullptr;
  pid_t process = getpid();
};

/// The runtime must have loaded the driver.
const Contexts& contexts() {
  static const Contexts found;
  return found;
}

}  // namespace

KeepCurrentDevice::KeepCurrentDevice() {
  const Contexts& driver = contexts();
  if (getpid() != driver.process)
    throw Error("CUDA does not survive a fork, and this process's parent uses it: spawn instead");
  knows_context_ = driver.get != nullptr && driver.set != nullptr && driver.get(&context_) == 0;
  if (!knows_context_ || context_ != nullptr) check(cudaGetDevice(&device_), "being selected");
}

KeepCurrentDevice::~KeepCurrentDevice() {
  if (knows_context_) {
    contexts().set(context_);
  } else {
    cudaSetDevice(device_);
  }
}

int current_gpu() { return KeepCurrentDevice().device(); }

}  // namespace gridmate::cuda
