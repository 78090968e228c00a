#include <mutex>
#include <vector>

#include "cuda/engines.cuh"
#include "cuda/stream/chunk.cuh"

namespace gridmate::cuda {
namespace {

using stream::Workspace;

/// One chunk of games is a few dozen warps, so it takes this many side by side to fill a device.
constexpr std::size_t kBusyChunks = 12;

class CudaStreamEngine final : public StreamEngine {
 public:
  explicit CudaStreamEngine(const Device& device) : device_(device) { load_record_kernels(device); }

  Capacity capacity(const StreamPlan& plan) const override {
    return {kBusyChunks, device_.memory / stream::memory_per_byte(plan)};
  }

  std::unique_ptr<StreamChunk> open(const StreamOrder& order) override {
    device_.select();
    return stream::make_chunk(device_, order, borrow(), [this](std::unique_ptr<Workspace> space) {
      const std::scoped_lock lock(mutex_);
      idle_.push_back(std::move(space));
    });
  }

 private:
  std::unique_ptr<Workspace> borrow() {
    if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
      std::unique_ptr<Workspace> space = std::move(idle_.back());
      idle_.pop_back();
      return space;
    }
    return std::make_unique<Workspace>(device_);
  }

  Device device_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Workspace>> idle_;
};

}  // namespace

std::unique_ptr<StreamEngine> make_stream_engine(const Device& device) {
  return std::make_unique<CudaStreamEngine>(device);
}

}  // namespace gridmate::cuda
