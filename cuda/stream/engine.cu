#include <algorithm>
#include <mutex>
#include <vector>

#include "cuda/attack_tables.cuh"
#include "cuda/engines.cuh"
#include "cuda/stream/chunk.cuh"
#include "cuda/stream/layout.cuh"

namespace gridmate::cuda {
namespace {

using stream::Workspace;

/// While some go up and some come down, others are in each of the steps between. More streams than
/// a device has queues would only wait for each other.
constexpr std::size_t kBusyChunks = 8;

/// The text for each multiprocessor: a game for each warp that it holds, or else a thousand rows.
constexpr std::size_t kBytesOfGames = std::size_t{128} << 10;
constexpr std::size_t kBytesOfPositions = std::size_t{64} << 10;
constexpr std::size_t kBytesOfPlies = std::size_t{32} << 10;

/// Launches cost little beside this much text.
constexpr std::size_t kLeastChunkBytes = std::size_t{2} << 20;

/// Pinning memory takes longer than filling it, so one part of a job leaves its buffers to the
/// next.
class PinnedTexts : public std::enable_shared_from_this<PinnedTexts> {
 public:
  std::shared_ptr<char[]> take(std::size_t bytes) {
    const auto buffer = std::make_shared<PinnedBuffer<char>>(spare_or_new(bytes));
    return {buffer->data(), [self = shared_from_this(), buffer](char* /*data*/) {
              const std::scoped_lock lock(self->mutex_);
              self->spare_.push_back(std::move(*buffer));
            }};
  }

 private:
  PinnedBuffer<char> spare_or_new(std::size_t bytes) {
    if (const std::scoped_lock lock(mutex_); !spare_.empty()) {
      auto found = std::find_if(spare_.begin(), spare_.end(), [bytes](const auto& buffer) {
        return buffer.size() >= bytes && buffer.size() <= 2 * bytes;
      });
      if (found != spare_.end()) {
        PinnedBuffer<char> buffer = std::move(*found);
        spare_.erase(found);
        return buffer;
      }
      spare_.clear();
    }
    return PinnedBuffer<char>(bytes);
  }

  std::mutex mutex_;
  std::vector<PinnedBuffer<char>> spare_;
};

class CudaStreamEngine final : public StreamEngine {
 public:
  explicit CudaStreamEngine(const Device& device) : device_(device) { load_record_kernels(device); }

  Capacity capacity(const StreamPlan& plan, bool of_games) const override {
    const std::size_t share = !of_games      ? kBytesOfPositions
                              : plan.per_ply ? kBytesOfPlies
                                             : kBytesOfGames;
    // Both this engine's search for mates and that for declined records may be at work.
    const std::size_t for_mates =
        plan.mate_moves > 0 ? 2 * device_.memory / MateFinder::kShareIsOneIn : 0;
    const stream::Growth growth = stream::growth_of(plan, of_games);
    return {kBusyChunks, std::max(device_.info.multiprocessors * share, kLeastChunkBytes),
            (device_.memory - for_mates) / growth.on_device, growth.on_host};
  }

  std::shared_ptr<char[]> host_memory(std::size_t bytes) override {
    device_.select();
    return texts_->take(bytes);
  }

  std::unique_ptr<StreamChunk> open(const StreamOrder& order) override {
    device_.select();
    return stream::make_chunk(device_, mates_, order, borrow(),
                              [this](std::unique_ptr<Workspace> space) {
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
  MateFinder mates_{device_};
  std::shared_ptr<PinnedTexts> texts_ = std::make_shared<PinnedTexts>();
  std::mutex mutex_;
  std::vector<std::unique_ptr<Workspace>> idle_;
};

}  // namespace

void load_record_kernels(const Device& device) { upload_attack_tables(Stream(device)); }

std::unique_ptr<StreamEngine> make_stream_engine(const Device& device) {
  return std::make_unique<CudaStreamEngine>(device);
}

}  // namespace gridmate::cuda
