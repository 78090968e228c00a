#include "cuda/engines.cuh"

#include <string>

#include "cuda/status.cuh"

namespace gridmate::cuda {
namespace {

constexpr int kOldestCapability = 75;

constexpr const char* kEndOtherPrograms = "end the programs that nvidia-smi shows on it";

/// Never launched: to load it shows that the build has code for a GPU.
__global__ void empty_kernel() {}

std::string version_text(int number) {
  return std::to_string(number / 1000) + "." + std::to_string(number % 1000 / 10);
}

std::string old_driver(int driver_version) {
  return "the NVIDIA driver supports CUDA " + version_text(driver_version) +
         ", and gridmate was built with " + version_text(CUDART_VERSION) +
         ": update the driver, or build with an older toolkit";
}

std::string no_code_for(const DeviceInfo& gpu) {
  const int capability = gpu.compute_capability;
  const std::string number =
      std::to_string(capability / 10) + "." + std::to_string(capability % 10);
  if (capability < kOldestCapability) {
    return "it is too old, with compute capability " + number + ": use one of 7.5 or later";
  }
  return "this build has no code for compute capability " + number +
         ": build with -DCMAKE_CUDA_ARCHITECTURES=" + std::to_string(capability);
}

std::string explain_driver(cudaError_t status) {
  const std::string reason = cudaGetErrorString(status);
  switch (status) {
    case cudaErrorSystemDriverMismatch:
      return "the NVIDIA driver's library and kernel module differ in version: reboot";
    case cudaErrorInitializationError:
      return reason + ": if this process was forked from one that uses CUDA, spawn it instead";
    default: return reason + ": see what nvidia-smi and the kernel's log say";
  }
}

std::string explain(cudaError_t status, const DeviceInfo& gpu) {
  switch (status) {
    case cudaErrorDevicesUnavailable:
    case cudaErrorDeviceAlreadyInUse:
      return std::string("it is busy, or its compute mode bars this process: ") +
             kEndOtherPrograms + ", or run `nvidia-smi -c DEFAULT`";
    case cudaErrorMemoryAllocation: return std::string("its memory is full: ") + kEndOtherPrograms;
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction: return no_code_for(gpu);
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorCallRequiresNewerDriver: return old_driver(gpu.driver_version);
    default: return explain_driver(status);
  }
}

std::string cannot_start(const std::string& why) { return "the GPU cannot start: " + why; }

}  // namespace

int count_devices() {
  const std::string no_gpu = "no usable GPU: ";
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return count;
  if (status == cudaErrorInsufficientDriver) {
    int version = 0;
    if (cudaDriverGetVersion(&version) != cudaSuccess || version == 0) {
      throw Error(no_gpu + "the NVIDIA driver is missing");
    }
    throw DeviceFault(no_gpu + old_driver(version));
  }
  const cudaError_t cause = status == cudaSuccess ? cudaErrorNoDevice : status;
  if (cause == cudaErrorNoDevice || cause == cudaErrorStubLibrary) {
    throw Error(no_gpu + cudaGetErrorString(cause));
  }
  throw DeviceFault(no_gpu + explain_driver(cause));
}

std::size_t start(const DeviceInfo& gpu, std::size_t least_free) {
  const auto require = [&](cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // reported here, so it must not be blamed on a later launch
    throw DeviceFault(cannot_start(explain(status, gpu)));
  };
  require(cudaSetDevice(gpu.index));
  cudaFuncAttributes attributes{};
  require(cudaFuncGetAttributes(&attributes, empty_kernel));
  std::size_t free = 0;
  std::size_t total = 0;
  require(cudaMemGetInfo(&free, &total));
  if (free >= least_free) return free;
  throw DeviceFault(cannot_start("its memory is full, with " + std::to_string(free >> 20) +
                                 " MiB free of the " + std::to_string(least_free >> 20) +
                                 " needed: " + kEndOtherPrograms));
}

}  // namespace gridmate::cuda
