#pragma once

// Boards work on their caller's thread, where a framework has a current device of its own.

#include "cuda/status.cuh"

namespace gridmate::cuda {

/// Leaves this thread's current device as it found it. Throws in a process that was forked from one
/// that had made one.
class KeepCurrentDevice {
 public:
  KeepCurrentDevice();
  KeepCurrentDevice(const KeepCurrentDevice&) = delete;
  KeepCurrentDevice& operator=(const KeepCurrentDevice&) = delete;
  ~KeepCurrentDevice();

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
