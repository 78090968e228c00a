#include "host/cluster/device_pool.hpp"

#include <utility>

#include "core/error.hpp"

namespace gridmate {
namespace {

class PooledEngine final : public LabelEngine, public SearchEngine, public PerftEngine {
 public:
  explicit PooledEngine(DevicePool& pool) : pool_(pool) {}

  std::size_t chunk_bytes() const override {
    return pool_.ask_any([](Engines& one) { return one.labeller().chunk_bytes(); });
  }

  std::vector<Labels> label(std::span<const Position> positions) override {
    return pool_.ask_any([&](Engines& one) { return one.labeller().label(positions); });
  }

  std::vector<Replay> replay(const Games& games, Plies* plies) override {
    return pool_.ask_any([&](Engines& one) { return one.labeller().replay(games, plies); });
  }

  std::vector<ForcedMate> find_mates(std::span<const Position> positions, int max_moves,
                                     const SearchProgress& on_progress) override {
    return pool_.ask_any(
        [&](Engines& one) { return one.searcher().find_mates(positions, max_moves, on_progress); });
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
    return pool_.ask_any([&](Engines& one) {
      const std::scoped_lock lock(one.counting);
      return ask(one.counter());
    });
  }

  DevicePool& pool_;
};

}  // namespace

DevicePool::DevicePool(const std::vector<Device>& devices, const JobContext& context)
    : member_list_(context) {
  for (const Device& device : devices)
    add(device.name, device.description(), [device] { return device.open(); });
}

void DevicePool::add(std::string name, std::string description, Engines::Open open) {
  member_list_.add(std::move(name), std::move(description));
  engines_.emplace_back(std::move(open));
}

std::unique_ptr<LabelEngine> DevicePool::label_engine() {
  return std::make_unique<PooledEngine>(*this);
}

std::unique_ptr<SearchEngine> DevicePool::search_engine() {
  return std::make_unique<PooledEngine>(*this);
}

std::unique_ptr<PerftEngine> DevicePool::perft_engine() {
  return std::make_unique<PooledEngine>(*this);
}

}  // namespace gridmate
