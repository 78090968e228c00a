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

std::string to_text(const cudaUUID_t& uuid) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text = "GPU";
  for (int i = 0; i < std::ssize(uuid.bytes); ++i) {
    if (i == 0 || (i >= 4 && i <= 10 && i % 2 == 0)) text += '-';
    const auto byte = static_cast<unsigned char>(uuid.bytes[i]);
    text += {kDigits[byte >> 4], kDigits[byte & 15]};
  }
  return text;
}

DeviceInfo describe(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "describing itself");
  std::array<char, 32> address{};
  check(cudaDeviceGetPCIBusId(address.data(), address.size(), index), "describing itself");
  int driver = 0;
  int runtime = 0;
  check(cudaDriverGetVersion(&driver), "describing itself");
  check(cudaRuntimeGetVersion(&runtime), "describing itself");
  return {.index = index,
          .name = properties.name,
          .memory = properties.totalGlobalMem,
          .multiprocessors = properties.multiProcessorCount,
          .compute_capability = 10 * properties.major + properties.minor,
          .pci_address = address.data(),
          .uuid = to_text(properties.uuid),
          .driver_version = driver,
          .runtime_version = runtime};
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

  std::string description() const override { return description_of(device_.info); }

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
    const cudaError_t cause = status == cudaSuccess ? cudaErrorNoDevice : status;
    const std::string message = std::string("no usable GPU: ") + cudaGetErrorString(cause);
    if (cause == cudaErrorNoDevice || cause == cudaErrorStubLibrary) throw Error(message);
    throw DeviceFault(message);
  }
  std::vector<DeviceInfo> devices;
  for (int index = 0; index < count; ++index) devices.push_back(describe(index));
  return devices;
}

std::unique_ptr<Backend> make_backend(const DeviceInfo& device, std::size_t memory) {
  return std::make_unique<CudaBackend>(device, memory);
}

}  // namespace gridmate::cuda
