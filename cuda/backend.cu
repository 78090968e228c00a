#include "cuda/backend.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "cuda/engines.cuh"

namespace gridmate::cuda {
namespace {

/// The rest is left for the driver, kernel code and the allocator's rounding.
constexpr double kUsableShareOfFreeMemory = 0.875;

DeviceInfo describe(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "describing itself");
  std::array<char, 32> address{};
  check(cudaDeviceGetPCIBusId(address.data(), address.size(), index), "describing itself");
  return {.index = index,
          .name = properties.name,
          .memory = properties.totalGlobalMem,
          .multiprocessors = properties.multiProcessorCount,
          .compute_capability = 10 * properties.major + properties.minor,
          .pci_address = address.data()};
}

/// Without this, the pool hands freed memory back to the driver at every wait.
void keep_freed_memory(int index) {
  cudaMemPool_t pool = nullptr;
  auto threshold = std::numeric_limits<std::uint64_t>::max();
  check(cudaDeviceGetDefaultMemPool(&pool, index), "opening its memory pool");
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold),
        "opening its memory pool");
}

class CudaBackend : public Backend {
 public:
  CudaBackend(const DeviceInfo& info, std::size_t memory) : device_{info} {
    device_.select();
    keep_freed_memory(info.index);
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "measuring its memory");
    const auto usable = static_cast<std::size_t>(kUsableShareOfFreeMemory * free);
    device_.memory = memory == 0 ? usable : std::min(memory, usable);
  }

  std::string description() const override { return "cuda (" + device_.info.name + ")"; }

  std::unique_ptr<PerftEngine> perft_engine() override {
    device_.select();
    return make_perft_engine(device_);
  }

  std::unique_ptr<LabelEngine> label_engine() override {
    device_.select();
    return make_label_engine(device_);
  }

  std::unique_ptr<SearchEngine> search_engine() override {
    device_.select();
    return make_search_engine(device_);
  }

 private:
  Device device_;
};

}  // namespace

std::vector<DeviceInfo> list_devices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw Error("no usable GPU: the NVIDIA driver is missing, or older than this build's CUDA");
  }
  if (status != cudaSuccess || count == 0) {
    throw Error(std::string("no usable GPU: ") +
                cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status));
  }
  std::vector<DeviceInfo> devices;
  for (int index = 0; index < count; ++index) devices.push_back(describe(index));
  return devices;
}

std::unique_ptr<Backend> make_backend(const DeviceInfo& device, std::size_t memory) {
  return std::make_unique<CudaBackend>(device, memory);
}

}  // namespace gridmate::cuda
