#include "host/jobs/stream/pooled_stream.hpp"

#include <algorithm>

#include "host/jobs/stream/roster.hpp"

namespace gridmate::jobs {
namespace {

using Roster = GpuPool::Roster;

/// A host cannot fill more than this, and each holds pinned memory.
constexpr std::size_t kMostBatches = 48;

/// Remembers the steps that were asked of it, to take them again on another device.
class PooledBatch final : public StreamBatch {
 public:
  PooledBatch(Roster& roster, const StreamOrder& order) : roster_(roster), order_(order) {
    take([](StreamBatch& /*batch*/) {});
  }

  /// The first that was opened, since others look into it.
  std::span<char> text() override { return batches_.front()->text(); }

  void start_scanning(std::size_t size) override {
    take([this, size](StreamBatch& batch) {
      if (&batch != batches_.front().get()) std::copy_n(text().begin(), size, batch.text().begin());
      batch.start_scanning(size);
    });
  }

  Scanned scanned() override {
    take([this](StreamBatch& batch) {
      scanned_ = batch.scanned();
      // Its line ends may have been changed.
      if (&batch != batches_.front().get()) std::ranges::copy(batch.text(), text().begin());
    });
    return scanned_;
  }

  void start_measuring(const Placing& placing) override {
    take([placing](StreamBatch& batch) { batch.start_measuring(placing); });
  }

  void start_spelling() override { take(&StreamBatch::start_spelling); }

  Spelt spelt() override {
    Spelt rows;
    take([&rows](StreamBatch& batch) { rows = batch.spelt(); });
    Roster::note_answer(*seat_);
    return rows;
  }

 private:
  void take(std::function<void(StreamBatch&)> step) {
    steps_.push_back(std::move(step));
    for (std::size_t next = steps_.size() - 1;; next = 0) {
      const bool moves = !seat_;
      if (moves) seat_ = roster_.enter();
      try {
        if (moves) batches_.push_back(seat_->engines.streamer()->open(order_));
        for (; next < steps_.size(); ++next) steps_[next](*batches_.back());
        return;
      } catch (const DeviceFault& fault) {
        roster_.lose(*seat_, fault);
        seat_.reset();
      }
    }
  }

  Roster& roster_;
  StreamOrder order_;
  Roster::Stay seat_;
  std::vector<std::unique_ptr<StreamBatch>> batches_;  ///< views into those that failed live on
  std::vector<std::function<void(StreamBatch&)>> steps_;
  Scanned scanned_;
};

class PooledStreamEngine final : public StreamEngine {
 public:
  PooledStreamEngine(std::shared_ptr<Roster> roster, const StreamEngine& first)
      : roster_(std::move(roster)), first_(first) {}

  /// One device must be able to hold all the text, for when the others are lost.
  Capacity capacity(const StreamPlan& plan) const override {
    const Capacity of_one = first_.capacity(plan);
    return {std::min(of_one.batches * roster_->size(), kMostBatches), of_one.bytes};
  }

  std::unique_ptr<StreamBatch> open(const StreamOrder& order) override {
    return std::make_unique<PooledBatch>(*roster_, order);
  }

 private:
  std::shared_ptr<Roster> roster_;
  const StreamEngine& first_;
};

}  // namespace

std::unique_ptr<StreamEngine> make_pooled_stream_engine(std::shared_ptr<Roster> roster) {
  const StreamEngine* first = roster->ask_any([](Engines& one) { return one.streamer(); });
  if (first == nullptr) return nullptr;
  return std::make_unique<PooledStreamEngine>(std::move(roster), *first);
}

}  // namespace gridmate::jobs
