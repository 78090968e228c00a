#pragma once

#include <cstddef>
#include <memory>

#include "cuda/status.cuh"

namespace gridmate::cuda {

/// The device is sound, and a job that can make do with less may go on.
class OutOfMemory : public DeviceFault {
 public:
  using DeviceFault::DeviceFault;
};

/// Device memory that is allocated and freed in the order of streams, and kept for reuse until it
/// is trimmed. The device's default pool is left to the program that gridmate may be a part of.
class MemoryPool {
 public:
  /// The pool of a GPU, which lasts as long as anyone holds it.
  static std::shared_ptr<MemoryPool> of(int device);

  explicit MemoryPool(int device);

  void* allocate(std::size_t bytes, cudaStream_t stream) const;
  void release(void* data, cudaStream_t stream) const;

  /// Gives back to the driver what was released in streams that have since been waited on.
  cudaError_t trim() const;

 private:
  int device_;
  Owned<cudaMemPool_t, cudaMemPoolDestroy> pool_;  ///< none on some virtual GPUs
};

}  // namespace gridmate::cuda
