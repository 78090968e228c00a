#include "cuda/backend.hpp"
#include "cuda/engines.cuh"
#include "cuda/runtime.cuh"

namespace gridmate::cuda {
namespace {

constexpr int kArrayBlock = 256;

/// A thread a rank.
__global__ void spread_words(const std::uint64_t* words, std::uint32_t count, int planes,
                             int number_plane, std::uint64_t* ranks) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  const std::uint32_t place = thread_index() / 8;
  if (place >= count) return;
  const std::uint64_t word = words[place];
  // Byte i keeps bit i of the rank, and a sum carries that to its top.
  const std::uint64_t own_bits =
      (word >> 8 * (thread_index() % 8) & 0xff) * kOnes & 0x8040201008040201;
  ranks[thread_index()] = static_cast<int>(place % planes) == number_plane
                              ? (word < 0xff ? word : 0xff) * kOnes
                              : (own_bits + 0x7f * kOnes) >> 7 & kOnes;
}

__global__ void mark_places(const std::uint32_t* places, std::uint32_t count, std::uint8_t* marks) {
  if (thread_index() < count) marks[places[thread_index()]] = 1;
}

/// It is no part of a pool: cudaFree() waits for the streams of whoever has taken it.
class Array final : public GpuArray {
 public:
  explicit Array(std::size_t size) {
    void* data = nullptr;
    check(cudaMalloc(&data, std::max<std::size_t>(size, 1)), "allocating an array");
    data_.reset(static_cast<std::byte*>(data));
  }

  void* data() const override { return data_.get(); }

  void copy_to(std::span<std::byte> host) const override {
    check(cudaMemcpy(host.data(), data(), host.size(), cudaMemcpyDeviceToHost), "copying");
  }

 private:
  Owned<std::byte*, cudaFree> data_;
};

/// The caller's framework has a current device of its own on this thread.
class Visit {
 public:
  explicit Visit(int device) {
    check(cudaGetDevice(&before_), "being selected");
    check(cudaSetDevice(device), "being selected");
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() { cudaSetDevice(before_); }

 private:
  int before_ = 0;
};

class Maker final : public GpuArrayMaker {
 public:
  explicit Maker(int device) : device_(device) {}

  std::unique_ptr<GpuArray> copy(std::span<const std::byte> bytes) override {
    const Visit visit(device_);
    return finished(uploaded(bytes));
  }

  std::unique_ptr<GpuArray> spread(std::span<const std::uint64_t> words, int planes,
                                   int number_plane) override {
    const Visit visit(device_);
    const std::unique_ptr<Array> input = uploaded(std::as_bytes(words));
    auto output = std::make_unique<Array>(64 * words.size());
    launch(spread_words, 8 * words.size(), kArrayBlock, cudaStreamPerThread,
           static_cast<const std::uint64_t*>(input->data()),
           static_cast<std::uint32_t>(words.size()), planes, number_plane,
           static_cast<std::uint64_t*>(output->data()));
    return finished(std::move(output));
  }

  std::unique_ptr<GpuArray> mark(std::span<const std::uint32_t> places, std::size_t size) override {
    const Visit visit(device_);
    const std::unique_ptr<Array> input = uploaded(std::as_bytes(places));
    auto output = std::make_unique<Array>(size);
    auto* const marks = static_cast<std::uint8_t*>(output->data());
    zero_async(marks, size, cudaStreamPerThread);
    launch(mark_places, places.size(), kArrayBlock, cudaStreamPerThread,
           static_cast<const std::uint32_t*>(input->data()),
           static_cast<std::uint32_t>(places.size()), marks);
    return finished(std::move(output));
  }

 private:
  static std::unique_ptr<Array> uploaded(std::span<const std::byte> bytes) {
    auto array = std::make_unique<Array>(bytes.size());
    copy_async(static_cast<std::byte*>(array->data()), bytes.data(), bytes.size(),
               cudaStreamPerThread);
    return array;
  }

  static std::unique_ptr<GpuArray> finished(std::unique_ptr<Array> array) {
    check(cudaStreamSynchronize(cudaStreamPerThread), "making an array");
    return array;
  }

  int device_;
};

}  // namespace

std::unique_ptr<GpuArrayMaker> make_array_maker(const DeviceInfo& info) {
  const Visit visit(info.index);
  start(info);
  return std::make_unique<Maker>(info.index);
}

}  // namespace gridmate::cuda
