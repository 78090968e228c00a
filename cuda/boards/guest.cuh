#pragma once

// Boards work on their caller's thread, where a framework has a current device of its own.

#include <dlfcn.h>
#include <unistd.h>

#include "cuda/status.cuh"

namespace gridmate::cuda {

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
inline const Contexts& contexts() {
  static const Contexts found;
  return found;
}

/// Leaves this thread's current device as it found it. Throws in a process that was forked from one
/// that had made one.
class KeepCurrentDevice {
 public:
  KeepCurrentDevice() {
    const Contexts& driver = contexts();
    if (getpid() != driver.process)
      throw Error("CUDA does not survive a fork, and this process's parent uses it: spawn instead");
    knows_context_ = driver.get != nullptr && driver.set != nullptr && driver.get(&context_) == 0;
    if (!knows_context_ || context_ != nullptr) check(cudaGetDevice(&device_), "being selected");
  }

  KeepCurrentDevice(const KeepCurrentDevice&) = delete;
  KeepCurrentDevice& operator=(const KeepCurrentDevice&) = delete;

  ~KeepCurrentDevice() {
    if (knows_context_) {
      contexts().set(context_);
    } else {
      cudaSetDevice(device_);
    }
  }

  int device() const { return device_; }

 private:
  int device_ = 0;
  void* context_ = nullptr;
  bool knows_context_ = false;
};

template <class Work>
auto on_gpu(int gpu, Work work) {
  const KeepCurrentDevice keep;
  cudaGetLastError();  // the caller's own must not be blamed on a launch
  check(cudaSetDevice(gpu), "being selected");
  return work();
}

/// For destructors. What fails here has failed for good, and the next checked call says so.
template <class Work>
void quietly_on_gpu(int gpu, Work work) noexcept {
  try {
    on_gpu(gpu, work);
  } catch (const Error&) {
  }
}

}  // namespace gridmate::cuda
