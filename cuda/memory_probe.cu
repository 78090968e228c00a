#include <algorithm>

#include "cuda/backend.hpp"
#include "cuda/runtime.cuh"

namespace gridmate::cuda {
namespace {

using Word = std::uint64_t;

constexpr int kBlockSize = 256;
constexpr std::size_t kWordsPerThread = 64;

/// The rest is left for the driver and the allocator's rounding.
constexpr double kTestedShareOfFreeMemory = 0.97;

__global__ void write_pattern(Word* words, std::size_t size, Pattern pattern) {
  const std::size_t stride = gridDim.x * blockDim.x;
  for (std::size_t i = thread_index(); i < size; i += stride) words[i] = pattern[i];
}

__global__ void match_pattern(const Word* words, std::size_t size, Pattern pattern,
                              unsigned long long* total) {
  const std::size_t stride = gridDim.x * blockDim.x;
  unsigned matches = 0;
  for (std::size_t i = thread_index(); i < size; i += stride) matches += words[i] == pattern[i];
  matches = warp_sum(matches);
  if (lane_index() == 0) atomicAdd(total, matches);
}

/// For the current device. Without a direct path, the driver copies by way of the host.
void open_direct_path(int from, int to) {
  constexpr const char* kDoing = "opening a path to another GPU";
  int exists = 0;
  if (from != to) check(cudaDeviceCanAccessPeer(&exists, from, to), kDoing);
  if (!exists) return;
  const cudaError_t status = cudaDeviceEnablePeerAccess(to, 0);
  if (status != cudaErrorPeerAccessAlreadyEnabled) return check(status, kDoing);
  cudaGetLastError();  // or the next launch would be blamed for it
}

/// It bypasses the pool, which would keep the whole device to itself after a burn-in's pass. One
/// thread may hold blocks of several devices, so each call selects its own.
class CudaBlock final : public MemoryBlock {
 public:
  /// `device` is selected already.
  CudaBlock(const Device& device, std::size_t size, unsigned long long* total, const Stream& stream)
      : device_(device), size_(size), total_(total), stream_(stream) {
    void* words = nullptr;
    check(cudaMalloc(&words, size * sizeof(Word)), "allocating memory");
    words_.reset(static_cast<Word*>(words));
  }

  void write(Pattern pattern) override {
    device_.select();
    launch(write_pattern, threads(), kBlockSize, stream_, words_.get(), size_, pattern);
    stream_.wait();
  }

  std::size_t count_matches(Pattern pattern) override {
    device_.select();
    zero_async(total_, 1, stream_);
    launch(match_pattern, threads(), kBlockSize, stream_, words_.get(), size_, pattern, total_);
    unsigned long long matches = 0;
    copy_async(&matches, total_, 1, stream_);
    stream_.wait();
    return matches;
  }

  std::span<Word> mirror() override {
    device_.select();
    mirror_.reserve(size_);
    return {mirror_.data(), size_};
  }

  void upload() override { copy(words_.get(), mirror().data()); }
  void download() override { copy(mirror().data(), words_.get()); }

  void copy_to(MemoryBlock& other) override {
    const auto& target = static_cast<const CudaBlock&>(other);
    const int from = device_.info.index;
    const int to = target.device_.info.index;
    device_.select();
    if (std::exchange(last_target_, to) != to) open_direct_path(from, to);
    check(cudaMemcpyPeerAsync(target.words_.get(), to, words_.get(), from, size_ * sizeof(Word),
                              stream_),
          "copying to another GPU");
    stream_.wait();
  }

 private:
  std::size_t threads() const { return (size_ + kWordsPerThread - 1) / kWordsPerThread; }

  void copy(Word* to, const Word* from) const {
    copy_async(to, from, size_, stream_);
    stream_.wait();
  }

  const Device& device_;
  int last_target_ = -1;
  std::size_t size_;
  unsigned long long* total_;
  const Stream& stream_;
  Owned<Word*, cudaFree> words_;
  PinnedBuffer<Word> mirror_;
};

class CudaProbe final : public MemoryProbe {
 public:
  explicit CudaProbe(const Device& device) : device_(device), stream_(device), total_(1, stream_) {
    // Kernels are loaded on first use, into memory that would otherwise count as free.
    CudaBlock block(device_, 1, total_.data(), stream_);
    block.write({});
    block.count_matches({});
  }

  std::size_t free_bytes() override {
    device_.select();
    // What the engines have freed is still in the pool.
    check(cudaDeviceSynchronize(), "running kernels");
    check(device_.pool->trim(), "emptying its memory pool");
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "measuring its memory");
    const auto usable = static_cast<std::size_t>(kTestedShareOfFreeMemory * free);
    return device_.memory == 0 ? usable : std::min(device_.memory, usable);
  }

  std::unique_ptr<MemoryBlock> allocate(std::size_t words) override {
    device_.select();
    return std::make_unique<CudaBlock>(device_, words, total_.data(), stream_);
  }

 private:
  Device device_;
  Stream stream_;
  DeviceBuffer<unsigned long long> total_;  ///< taken now, as a full device has no room for it
};

}  // namespace

std::unique_ptr<MemoryProbe> make_memory_probe(const DeviceInfo& info, std::size_t memory) {
  return std::make_unique<CudaProbe>(Device(info, memory));
}

}  // namespace gridmate::cuda
