#include "cuda/backend.hpp"

#include <algorithm>
#include <array>

#include "cuda/engines.cuh"

namespace gridmate::cuda {
namespace {

/// The rest is left for the driver, kernel code and the allocator's rounding.
constexpr double kUsableShareOfFreeMemory = 0.875;

/// With less, the kernels and their tables leave a job too little to beat the CPU, if they fit.
constexpr std::size_t kLeastFreeBytes = std::size_t{64} << 20;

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

/// It holds nothing on the device: only its engines do.
class CudaBackend : public Backend {
 public:
  CudaBackend(const DeviceInfo& info, std::size_t memory) : info_(info) {
    const auto usable = static_cast<std::size_t>(kUsableShareOfFreeMemory * start(info));
    memory_ = memory == 0 ? usable : std::min(memory, usable);
  }

  std::string description() const override { return description_of(info_); }

  std::unique_ptr<PerftEngine> perft_engine() override { return make_perft_engine(selected()); }
  std::unique_ptr<LabelEngine> label_engine() override { return make_label_engine(selected()); }
  std::unique_ptr<SearchEngine> search_engine() override { return make_search_engine(selected()); }
  std::unique_ptr<StreamEngine> stream_engine() override { return make_stream_engine(selected()); }

 private:
  Device selected() const {
    Device device(info_, memory_);
    device.select();
    return device;
  }

  DeviceInfo info_;
  std::size_t memory_;
};

}  // namespace

std::vector<DeviceInfo> list_devices() {
  const int count = count_devices();
  std::vector<DeviceInfo> devices;
  for (int index = 0; index < count; ++index) devices.push_back(describe(index));
  return devices;
}

std::optional<std::string> try_to_start(const DeviceInfo& gpu) {
  try {
    start(gpu, kLeastFreeBytes);
    return std::nullopt;
  } catch (const DeviceFault& fault) {
    return fault.what();
  }
}

std::unique_ptr<Backend> make_backend(const DeviceInfo& device, std::size_t memory) {
  return std::make_unique<CudaBackend>(device, memory);
}

}  // namespace gridmate::cuda
