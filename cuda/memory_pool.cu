#include "cuda/memory_pool.cuh"

#include <cstdint>
#include <limits>
#include <map>
#include <mutex>

namespace gridmate::cuda {

std::shared_ptr<MemoryPool> MemoryPool::of(int device) {
  static std::mutex mutex;
  static std::map<int, std::weak_ptr<MemoryPool>> pools;
  // Made before the lock is taken, which a GPU that hangs must not hold.
  const auto made = std::make_shared<MemoryPool>(device);
  const std::scoped_lock lock(mutex);
  if (const auto held = pools[device].lock()) return held;
  pools[device] = made;
  return made;
}

MemoryPool::MemoryPool(int device) : device_(device) {
  constexpr const char* kDoing = "opening a memory pool";
  int has_pools = 0;
  check(cudaSetDevice(device), "being selected");
  check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, device), kDoing);
  if (!has_pools) return;

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  cudaMemPool_t pool = nullptr;
  check(cudaMemPoolCreate(&pool, &properties), kDoing);
  pool_ = decltype(pool_)(pool);
  // Without this, the pool hands freed memory back to the driver at every wait.
  auto threshold = std::numeric_limits<std::uint64_t>::max();
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold), kDoing);
}

void* MemoryPool::allocate(std::size_t bytes, cudaStream_t stream) const {
  void* data = nullptr;
  check(cudaSetDevice(device_), "being selected");
  const cudaError_t status =
      pool_ ? cudaMallocFromPoolAsync(&data, bytes, pool_.get(), stream) : cudaMalloc(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw OutOfMemory("the GPU failed while allocating memory: out of memory");
  }
  check(status, "allocating memory");
  return data;
}

void MemoryPool::release(void* data, cudaStream_t stream) const {
  cudaSetDevice(device_);
  if (pool_) {
    cudaFreeAsync(data, stream);
  } else {
    cudaStreamSynchronize(stream);  // cudaFree may wait for kernels, but does not promise to
    cudaFree(data);
  }
}

cudaError_t MemoryPool::trim() const {
  return pool_ ? cudaMemPoolTrimTo(pool_.get(), 0) : cudaSuccess;
}

}  // namespace gridmate::cuda
