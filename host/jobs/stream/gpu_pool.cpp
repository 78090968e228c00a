#include "host/jobs/stream/gpu_pool.hpp"

#include <utility>

#include "core/error.hpp"
#include "host/jobs/stream/pooled_stream.hpp"
#include "host/jobs/stream/roster.hpp"

namespace gridmate::jobs {
namespace {

std::vector<GpuPool::Member> members_of(const std::vector<Device>& devices) {
  std::vector<GpuPool::Member> members;
  members.reserve(devices.size());
  for (const Device& device : devices) {
    members.push_back({device.name, device.description(), [device] { return device.open(); }});
  }
  return members;
}

class PooledEngine final : public LabelEngine, public SearchEngine, public PerftEngine {
 public:
  explicit PooledEngine(std::shared_ptr<GpuPool::Roster> roster) : roster_(std::move(roster)) {}

  std::size_t batch_bytes() const override {
    return roster_->ask_any([](Engines& one) { return one.labeller().batch_bytes(); });
  }

  std::vector<Labels> label(std::span<const Position> positions) override {
    return roster_->ask_any([&](Engines& one) { return one.labeller().label(positions); });
  }

  std::vector<Replay> replay(const Games& games, Plies* plies) override {
    return roster_->ask_any([&](Engines& one) { return one.labeller().replay(games, plies); });
  }

  std::vector<Screening> screen(std::span<const Position> positions) override {
    return roster_->ask_any([&](Engines& one) { return one.searcher().screen(positions); });
  }

  std::vector<ForcedMate> find_mates(std::span<const Position> positions, int max_moves,
                                     const Pulse& pulse) override {
    return roster_->ask_any(
        [&](Engines& one) { return one.searcher().find_mates(positions, max_moves, pulse); });
  }

  std::vector<Count> count(std::span<const Board> roots, const PerftOptions& options) override {
    return ask_counter([&](PerftEngine& one) { return one.count(roots, options); });
  }

  std::vector<Statistics<Count>> statistics(std::span<const Board> roots,
                                            const PerftOptions& options) override {
    return ask_counter([&](PerftEngine& one) { return one.statistics(roots, options); });
  }

  std::uint64_t count_unique(const Board& root, const PerftOptions& options) override {
    return ask_counter([&](PerftEngine& one) { return one.count_unique(root, options); });
  }

 private:
  template <class Ask>
  std::invoke_result_t<Ask, PerftEngine&> ask_counter(Ask ask) {
    return roster_->ask_any([&](Engines& one) {
      const std::scoped_lock lock(one.counting);
      return ask(one.counter());
    });
  }

  std::shared_ptr<GpuPool::Roster> roster_;
};

}  // namespace

GpuPool::GpuPool(const std::vector<Device>& devices, MessageSink warn)
    : GpuPool(members_of(devices), std::move(warn)) {}

GpuPool::GpuPool(std::vector<Member> members, MessageSink warn) {
  if (members.empty()) throw Error("a pool needs a device");
  roster_ = std::make_shared<Roster>(std::move(members), std::move(warn));
}

std::string GpuPool::description() const { return roster_->description(); }

std::unique_ptr<LabelEngine> GpuPool::label_engine() {
  return std::make_unique<PooledEngine>(roster_);
}

std::unique_ptr<SearchEngine> GpuPool::search_engine() {
  return std::make_unique<PooledEngine>(roster_);
}

std::unique_ptr<PerftEngine> GpuPool::perft_engine() {
  return std::make_unique<PooledEngine>(roster_);
}

std::unique_ptr<StreamEngine> GpuPool::stream_engine() {
  return make_pooled_stream_engine(roster_);
}

}  // namespace gridmate::jobs
