// All work goes into CUDA's legacy default stream. That is PyTorch's too, so as a rule no event is
// needed between the two, and a caller may overwrite an array as soon as it has passed it.

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <vector>

#include "cuda/backend.hpp"
#include "cuda/boards/guest.cuh"
#include "cuda/boards/kernels.cuh"
#include "cuda/engines.cuh"

namespace gridmate::cuda::boards {
namespace {

/// The end of a stream's work so far.
class Event final : public Milestone {
 public:
  /// The GPU must be current.
  Event(int gpu, cudaStream_t stream) : gpu_(gpu) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
    event_.reset(event);
    check(cudaEventRecord(event, stream), "recording an event");
  }

  ~Event() override {
    quietly_on_gpu(gpu_, [&] { event_.reset(); });
  }

  bool is_reached() const override {
    return on_gpu(gpu_, [&] {
      const cudaError_t status = cudaEventQuery(event_.get());
      if (status != cudaErrorNotReady) check(status, "running kernels");
      cudaGetLastError();  // not being ready is no error
      return status == cudaSuccess;
    });
  }

  void wait() const noexcept override {
    quietly_on_gpu(gpu_, [&] { cudaEventSynchronize(event_.get()); });
  }

  /// The host goes on, and the event may be destroyed.
  void hold_up(cudaStream_t stream) const {
    check(cudaStreamWaitEvent(stream, event_.get(), 0), "joining two streams");
  }

 private:
  int gpu_;
  Owned<cudaEvent_t, cudaEventDestroy> event_;
};

class PooledBytes final : public DeviceBytes {
 public:
  /// The GPU must be current.
  PooledBytes(const Device& device, std::size_t bytes)
      : gpu_(device.info.index),
        pool_(device.pool),
        data_(pool_->allocate(std::max<std::size_t>(bytes, 1), cudaStreamLegacy)) {}

  /// A framework drops an array while its kernels on that are still to run.
  ~PooledBytes() override {
    quietly_on_gpu(gpu_, [&] {
      for (const cudaStream_t reader : readers_) Event(gpu_, reader).hold_up(cudaStreamLegacy);
      pool_->release(data_, cudaStreamLegacy);
      pool_.reset();
    });
  }

  void* data() const override { return data_; }

  void share_with(void* handle) override {
    const auto stream = static_cast<cudaStream_t>(handle);
    // The legacy stream takes turns with the default stream of each thread by itself.
    if (stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread) return;
    on_gpu(gpu_, [&] { Event(gpu_, cudaStreamLegacy).hold_up(stream); });
    const std::scoped_lock lock(mutex_);
    if (std::find(readers_.begin(), readers_.end(), stream) == readers_.end())
      readers_.push_back(stream);
  }

 private:
  int gpu_;
  std::shared_ptr<MemoryPool> pool_;
  void* data_;
  std::mutex mutex_;
  std::vector<cudaStream_t> readers_;
};

/// A copy from pageable memory may wait for its stream, so all go through pinned buffers. Each is
/// used again once its event has passed.
class Uploader {
 public:
  /// The GPU must be current.
  void send(int gpu, std::span<const std::byte> bytes, std::byte* to) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t sent = 0; sent < bytes.size(); sent += kPieceBytes) {
      const std::size_t size = std::min(kPieceBytes, bytes.size() - sent);
      PinnedBuffer<std::byte> buffer = idle_buffer();
      std::copy_n(bytes.data() + sent, size, buffer.data());
      copy_async(to + sent, buffer.data(), size, cudaStreamLegacy);
      pieces_.push_back({std::move(buffer), std::make_unique<Event>(gpu, cudaStreamLegacy)});
    }
  }

  void close() {
    if (!pieces_.empty()) pieces_.back().sent->wait();
    pieces_.clear();
  }

 private:
  static constexpr std::size_t kPieceBytes = std::size_t{256} << 10;

  struct Piece {
    PinnedBuffer<std::byte> buffer;
    std::unique_ptr<Event> sent;
  };

  PinnedBuffer<std::byte> idle_buffer() {
    if (pieces_.empty() || !pieces_.front().sent->is_reached())
      return PinnedBuffer<std::byte>(kPieceBytes);
    PinnedBuffer<std::byte> buffer = std::move(pieces_.front().buffer);
    pieces_.pop_front();
    return buffer;
  }

  std::mutex mutex_;
  std::deque<Piece> pieces_;  ///< the oldest first
};

class CudaBoardEngine final : public BoardEngine {
 public:
  /// The GPU must be current.
  explicit CudaBoardEngine(const DeviceInfo& info) : device_(info, info.memory) {
    upload_attack_tables(Stream(device_));
  }

  ~CudaBoardEngine() override {
    quietly_on_gpu(gpu(), [&] {
      uploader_.close();
      device_.pool.reset();
    });
  }

  int gpu() const override { return device_.info.index; }

  std::shared_ptr<DeviceBytes> allocate(std::size_t bytes) override {
    return on_gpu(gpu(), [&] { return std::make_shared<PooledBytes>(device_, bytes); });
  }

  std::shared_ptr<DeviceBytes> upload(std::span<const std::byte> bytes) override {
    std::shared_ptr<DeviceBytes> copy = allocate(bytes.size());
    on_gpu(gpu(), [&] { uploader_.send(gpu(), bytes, copy->as<std::byte>()); });
    return copy;
  }

  void download(const void* from, std::span<std::byte> to) override {
    on_gpu(gpu(), [&] {
      copy_async(to.data(), static_cast<const std::byte*>(from), to.size(), cudaStreamLegacy);
      check(cudaStreamSynchronize(cudaStreamLegacy), "running kernels");
    });
  }

  void run(const BoardStep& step, std::size_t count) override {
    const auto start_it = [count](const auto& chosen) {
      start(chosen, static_cast<std::uint32_t>(count), cudaStreamLegacy);
    };
    on_gpu(gpu(), [&] { std::visit(start_it, step); });
  }

  std::unique_ptr<Milestone> milestone() override {
    return on_gpu(gpu(), [&] { return std::make_unique<Event>(gpu(), cudaStreamLegacy); });
  }

 private:
  Device device_;
  Uploader uploader_;
};

}  // namespace
}  // namespace gridmate::cuda::boards

std::shared_ptr<gridmate::BoardEngine> gridmate::cuda::board_engine_of(const DeviceInfo& info) {
  const KeepCurrentDevice keep;
  static std::mutex mutex;
  static std::map<int, std::weak_ptr<BoardEngine>> engines;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<BoardEngine> engine = engines[info.index].lock();
  if (!engine) {
    start(info);
    engines[info.index] = engine = std::make_shared<boards::CudaBoardEngine>(info);
  }
  return engine;
}

int gridmate::cuda::current_gpu() { return KeepCurrentDevice().device(); }
