// DevicePool's StreamEngine.

#include <algorithm>

#include "host/cluster/device_pool.hpp"
#include "host/cluster/roster.hpp"

namespace gridmate {
namespace {

/// A host cannot fill more than this, and each holds pinned memory.
constexpr std::size_t kMostChunks = 48;

}  // namespace

/// Remembers the steps that were asked of it, to take them again on another device.
class DevicePool::Chunk final : public StreamChunk {
 public:
  Chunk(DevicePool& pool, const StreamOrder& order) : pool_(pool), order_(order) {
    take([](StreamChunk& /*copy*/) {});
  }

  /// The first that was opened, since others look into it.
  std::span<char> text() override { return copies_.front()->text(); }

  void start_scanning(std::size_t size) override {
    take([this, size](StreamChunk& copy) {
      if (&copy != copies_.front().get()) std::copy_n(text().begin(), size, copy.text().begin());
      copy.start_scanning(size);
    });
  }

  Scanned scanned() override {
    take([this](StreamChunk& copy) {
      scanned_ = copy.scanned();
      // Its line ends may have been changed.
      if (&copy != copies_.front().get()) std::ranges::copy(copy.text(), text().begin());
    });
    return scanned_;
  }

  void start_measuring(const Placing& placing) override {
    take([placing](StreamChunk& copy) { copy.start_measuring(placing); });
  }

  void start_spelling() override { take(&StreamChunk::start_spelling); }

  Spelt spelt() override {
    Spelt rows;
    take([&rows](StreamChunk& copy) { rows = copy.spelt(); });
    stay_->note_answer();
    return rows;
  }

 private:
  void take(std::function<void(StreamChunk&)> step) {
    steps_.push_back(std::move(step));
    for (std::size_t next = steps_.size() - 1;; next = 0) {
      const bool moves = !stay_;
      if (moves) stay_ = std::make_unique<Roster::Stay>(pool_.roster_);
      try {
        if (moves) copies_.push_back(pool_.engines_[stay_->member()].streamer()->open(order_));
        for (; next < steps_.size(); ++next) steps_[next](*copies_.back());
        return;
      } catch (const DeviceFault& fault) {
        pool_.roster_.lose(stay_->member(), diagnostic_of(fault));
        stay_.reset();
      }
    }
  }

  DevicePool& pool_;
  StreamOrder order_;
  std::unique_ptr<Roster::Stay> stay_;
  std::vector<std::unique_ptr<StreamChunk>> copies_;  ///< views into those that failed live on
  std::vector<std::function<void(StreamChunk&)>> steps_;
  Scanned scanned_;
};

class DevicePool::Streamer final : public StreamEngine {
 public:
  Streamer(DevicePool& pool, const StreamEngine& first) : pool_(pool), first_(first) {}

  /// One device must be able to hold all the text, for when the others are lost.
  Capacity capacity(const StreamPlan& plan) const override {
    const Capacity of_one = first_.capacity(plan);
    return {std::min(of_one.chunks * pool_.roster_.size(), kMostChunks), of_one.bytes};
  }

  std::unique_ptr<StreamChunk> open(const StreamOrder& order) override {
    return std::make_unique<Chunk>(pool_, order);
  }

 private:
  DevicePool& pool_;
  const StreamEngine& first_;
};

std::unique_ptr<StreamEngine> DevicePool::stream_engine() {
  const StreamEngine* first = ask_any([](Engines& one) { return one.streamer(); });
  if (first == nullptr) return nullptr;
  return std::make_unique<Streamer>(*this, *first);
}

}  // namespace gridmate
