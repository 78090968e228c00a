#pragma once

// Owning, checked wrappers for the CUDA runtime.

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <string>
#include <type_traits>

#include "core/device_info.hpp"
#include "core/error.hpp"

namespace gridmate::cuda {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kAllLanes = 0xffffffff;

/// `doing` completes "failed while ...".
inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // reported here, so it must not be blamed on a later launch
  throw DeviceFault(std::string("the GPU failed while ") + doing + ": " +
                    cudaGetErrorString(status));
}

/// The device that an engine works on.
struct Device {
  DeviceInfo info;
  std::size_t memory = 0;  ///< the bytes that a job may hold there

  /// Each host thread has its own current device, so every entry to an engine starts with this.
  void select() const {
    cudaGetLastError();  // a release on a device that has faulted must not be blamed on this one
    check(cudaSetDevice(info.index), "being selected");
  }
};

// A destructor cannot throw. A release fails only on a device that has already faulted, and the
// checked call that waits for the results reports that.
template <auto Release>
struct Releaser {
  template <class Handle>
  void operator()(Handle handle) const {
    Release(handle);
  }
};

class Stream {
 public:
  Stream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    stream_.reset(stream);
  }

  operator cudaStream_t() const { return stream_.get(); }
  void wait() const { check(cudaStreamSynchronize(*this), "running kernels"); }

 private:
  std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Releaser<cudaStreamDestroy>> stream_;
};

/// An array on the device, allocated and freed in the order of a stream that must outlive it.
template <class T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  DeviceBuffer(std::size_t size, cudaStream_t stream) : size_(size) {
    void* data = nullptr;
    if (size > 0) check(cudaMallocAsync(&data, size * sizeof(T), stream), "allocating memory");
    data_ = {static_cast<T*>(data), Free{stream}};
  }

  T* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

 private:
  struct Free {
    cudaStream_t stream;
    void operator()(T* data) const { cudaFreeAsync(data, stream); }
  };

  std::unique_ptr<T, Free> data_;
  std::size_t size_ = 0;
};

/// An array in page-locked host memory, which copies can reach while kernels run.
template <class T>
class PinnedBuffer {
 public:
  PinnedBuffer() = default;
  explicit PinnedBuffer(std::size_t size) : size_(size) {
    void* data = nullptr;
    if (size > 0) check(cudaMallocHost(&data, size * sizeof(T)), "allocating pinned host memory");
    data_.reset(static_cast<T*>(data));
  }

  T* data() const { return data_.get(); }
  std::size_t size() const { return size_; }
  T& operator[](std::size_t index) const { return data()[index]; }

  /// Makes room for `size` elements. The contents may be lost.
  void reserve(std::size_t size) {
    if (size > size_) *this = PinnedBuffer(size);
  }

 private:
  std::unique_ptr<T, Releaser<cudaFreeHost>> data_;
  std::size_t size_ = 0;
};

template <class T>
void copy_async(T* to, const T* from, std::size_t count, cudaStream_t stream) {
  if (count == 0) return;
  check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream), "copying");
}

template <class T>
void zero_async(T* data, std::size_t count, cudaStream_t stream) {
  if (count > 0) check(cudaMemsetAsync(data, 0, count * sizeof(T), stream), "clearing memory");
}

/// Runs a CUB algorithm, `run(scratch, bytes)`, which first wants to say how much scratch it needs.
template <class Run>
void with_scratch(cudaStream_t stream, Run run) {
  std::size_t bytes = 0;
  check(run(nullptr, bytes), "planning a CUB algorithm");
  const DeviceBuffer<std::byte> scratch(bytes, stream);
  check(run(scratch.data(), bytes), "launching a CUB algorithm");
}

/// Runs a kernel with at least `threads` threads, in blocks of `block_size`.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), std::size_t threads, int block_size, cudaStream_t stream,
            const Arguments&... arguments) {
  if (threads == 0) return;
  const auto blocks = static_cast<unsigned>((threads + block_size - 1) / block_size);
  kernel<<<blocks, block_size, 0, stream>>>(arguments...);
  check(cudaGetLastError(), "launching a kernel");
}

__device__ __forceinline__ unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ __forceinline__ int lane_index() { return threadIdx.x % kWarpSize; }

}  // namespace gridmate::cuda
