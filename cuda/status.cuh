#pragma once

// What becomes of the status that each call to the CUDA runtime returns.

#include <cuda_runtime.h>

#include <memory>
#include <string>
#include <type_traits>

#include "core/error.hpp"

namespace gridmate::cuda {

/// `doing` completes "failed while ...".
inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // reported here, so it must not be blamed on a later launch
  throw DeviceFault(std::string("the GPU failed while ") + doing + ": " +
                    cudaGetErrorString(status));
}

// A destructor cannot throw. A release fails only on a device that has already faulted, and the
// checked call that waits for the results reports that.
template <auto Release>
class Releaser {
 public:
  Releaser() { cudaGetDevice(&device_); }

  template <class Handle>
  void operator()(Handle handle) const {
    cudaSetDevice(device_);  // or a new thread would start GPU 0, which may be another program's
    Release(handle);
  }

 private:
  int device_ = 0;
};

/// A handle of the device that is current when this is constructed.
template <class Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

}  // namespace gridmate::cuda
