#pragma once

// Owning, checked wrappers for the CUDA runtime.

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

#include "core/engines/device.hpp"
#include "cuda/memory_pool.cuh"
#include "cuda/status.cuh"

namespace gridmate::cuda {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kAllLanes = 0xffffffff;

/// The device that an engine works on.
struct Device {
  Device(DeviceInfo gpu, std::size_t bytes)
      : info(std::move(gpu)), memory(bytes), pool(MemoryPool::of(info.index)) {}

  /// Each host thread has its own current device, so every entry to an engine starts with this.
  void select() const {
    cudaGetLastError();  // a release on a device that has faulted must not be blamed on this one
    check(cudaSetDevice(info.index), "being selected");
  }

  DeviceInfo info;
  std::size_t memory;  ///< the bytes that a job may hold there
  std::shared_ptr<MemoryPool> pool;
};

/// When a stream ends, the memory that its buffers held goes back to the driver.
class Stream {
 public:
  explicit Stream(const Device& device) : multiprocessors_(device.info.multiprocessors) {
    device.select();
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    stream_ = {stream, Close{device.info.index, device.pool}};
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming),
          "creating a stream");
    done_ = decltype(done_)(event);
  }

  operator cudaStream_t() const { return stream_.get(); }
  const MemoryPool& pool() const { return *stream_.get_deleter().pool; }
  int multiprocessors() const { return multiprocessors_; }

  /// Makes later work here wait for all that `other` has been given so far. The host does not wait.
  void follow(const Stream& other) const {
    check(cudaEventRecord(other.done_.get(), other), "running kernels");
    check(cudaStreamWaitEvent(*this, other.done_.get()), "running kernels");
  }

  /// Sleeps until the stream's work is done.
  void wait() const {
    check(cudaEventRecord(done_.get(), *this), "running kernels");
    check(cudaEventSynchronize(done_.get()), "running kernels");
  }

  /// Wakes sooner than wait(), and may keep a core busy: for when the device idles meanwhile.
  void spin() const { check(cudaStreamSynchronize(*this), "running kernels"); }

 private:
  struct Close {
    int device;
    std::shared_ptr<MemoryPool> pool;

    void operator()(cudaStream_t stream) const {
      cudaSetDevice(device);
      cudaStreamSynchronize(stream);
      cudaStreamDestroy(stream);
      pool->trim();
    }
  };

  std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Close> stream_;
  Owned<cudaEvent_t, cudaEventDestroy> done_;
  int multiprocessors_;
};

/// An array on the device, allocated and freed in the order of a stream that must outlive it.
template <class T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  DeviceBuffer(std::size_t size, const Stream& stream) : size_(size) {
    if (size == 0) return;
    void* data = stream.pool().allocate(size * sizeof(T), stream);
    data_ = {static_cast<T*>(data), Free{&stream.pool(), stream}};
  }

  T* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

 private:
  struct Free {
    const MemoryPool* pool;
    cudaStream_t stream;
    void operator()(T* data) const { pool->release(data, stream); }
  };

  std::unique_ptr<T, Free> data_;
  std::size_t size_ = 0;
};

/// An array in page-locked host memory, which the copies of any device can reach while kernels run.
template <class T>
class PinnedBuffer {
 public:
  PinnedBuffer() = default;
  explicit PinnedBuffer(std::size_t size) : size_(size) {
    void* data = nullptr;
    if (size > 0) {
      check(cudaHostAlloc(&data, size * sizeof(T), cudaHostAllocPortable),
            "allocating pinned host memory");
    }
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
  Owned<T*, cudaFreeHost> data_;
  std::size_t size_ = 0;
};

template <class T>
void copy_async(T* to, const T* from, std::size_t count, cudaStream_t stream) {
  if (count == 0) return;
  check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream), "copying");
}

template <class T>
void fill_async(T* data, std::size_t count, int byte, cudaStream_t stream) {
  if (count > 0) check(cudaMemsetAsync(data, byte, count * sizeof(T), stream), "clearing memory");
}

template <class T>
void zero_async(T* data, std::size_t count, cudaStream_t stream) {
  fill_async(data, count, 0, stream);
}

/// Runs a CUB algorithm, `run(scratch, bytes)`, which first wants to say how much scratch it needs.
template <class Run>
void with_scratch(const Stream& stream, Run run) {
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
__device__ __forceinline__ unsigned thread_count() { return gridDim.x * blockDim.x; }
__device__ __forceinline__ int lane_index() { return threadIdx.x % kWarpSize; }

/// The sum over the lanes before this one. The whole warp must make this call.
template <class Number>
__device__ __forceinline__ Number warp_sum_before(Number own) {
  Number sum = own;
#pragma unroll
  for (int step = 1; step < kWarpSize; step *= 2) {
    const Number below = __shfl_up_sync(kAllLanes, sum, step);
    if (lane_index() >= step) sum += below;
  }
  return sum - own;
}

/// Where the lanes' items lie end to end and this lane's start at `begin`: the lane that has
/// `item`. The whole warp must make this call.
__device__ __forceinline__ int lane_with(int item, int begin) {
  int owner = 0;
#pragma unroll
  for (int step = kWarpSize / 2; step > 0; step /= 2) {
    if (__shfl_sync(kAllLanes, begin, owner + step) <= item) owner += step;
  }
  return owner;
}

/// Only the first lane gets the sum. The whole warp must make this call.
template <class Number>
__device__ __forceinline__ Number warp_sum(Number number) {
#pragma unroll
  for (int step = kWarpSize / 2; step > 0; step /= 2)
    number += __shfl_down_sync(kAllLanes, number, step);
  return number;
}

}  // namespace gridmate::cuda
