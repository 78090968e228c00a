#include "host/cluster/device_pool.hpp"

#include <algorithm>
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

/// A host cannot fill more than this, and each holds pinned memory.
constexpr std::size_t kMostChunks = 48;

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

/// Remembers the steps that were asked of it, to take them again on another device.
class DevicePool::Chunk final : public StreamChunk {
 public:
  Chunk(DevicePool& pool, const StreamOrder& order) : pool_(pool), order_(order) {
    take([](StreamChunk& /*copy*/) {});
  }

  Scanned scanned() override { return ask(&StreamChunk::scanned); }

  void start_labelling(const Placing& placing) override {
    take([placing](StreamChunk& copy) { copy.start_labelling(placing); });
  }

  void select(const HostSearches& host) override {
    take([host](StreamChunk& copy) { copy.select(host); });
  }

  std::span<const RowKey> keys(KeyKind kind) override {
    return ask([kind](StreamChunk& copy) { return copy.keys(kind); });
  }

  void keep(KeyKind kind, const Firsts& firsts) override {
    take([kind, &firsts](StreamChunk& copy) { copy.keep(kind, firsts); });
  }

  void start_measuring(std::span<const std::uint64_t> holes) override {
    take([holes](StreamChunk& copy) { copy.start_measuring(holes); });
  }

  void start_spelling() override { take(&StreamChunk::start_spelling); }

  Spelt spelt() override {
    Spelt rows = ask(&StreamChunk::spelt);
    busy_->note_answer();
    return rows;
  }

 private:
  template <class Step>
  std::invoke_result_t<Step, StreamChunk&> ask(Step step) {
    const auto answer = std::make_shared<std::invoke_result_t<Step, StreamChunk&>>();
    take([answer, step](StreamChunk& copy) { *answer = std::invoke(step, copy); });
    return *answer;
  }

  void take(std::function<void(StreamChunk&)> step) {
    steps_.push_back(std::move(step));
    for (std::size_t next = steps_.size() - 1;; next = 0) {
      const bool moves = !busy_;
      if (moves) busy_ = std::make_unique<MemberList::Busy>(pool_.member_list_);
      try {
        if (moves) copies_.push_back(pool_.engines_[busy_->member()].streamer()->open(order_));
        for (; next < steps_.size(); ++next) steps_[next](*copies_.back());
        return;
      } catch (const DeviceFault& fault) {
        pool_.member_list_.lose(busy_->member(), diagnostic_of(fault));
        busy_.reset();
      }
    }
  }

  DevicePool& pool_;
  StreamOrder order_;
  std::unique_ptr<MemberList::Busy> busy_;
  std::vector<std::unique_ptr<StreamChunk>> copies_;  ///< views into those that failed live on
  std::vector<std::function<void(StreamChunk&)>> steps_;
};

class DevicePool::Streamer final : public StreamEngine {
 public:
  Streamer(DevicePool& pool, const StreamEngine& first) : pool_(pool), first_(first) {}

  /// One device must be able to hold all the text, for when the others are lost.
  Capacity capacity(const StreamPlan& plan, bool of_games) const override {
    Capacity of_all = first_.capacity(plan, of_games);
    of_all.chunks = std::min(of_all.chunks * pool_.member_list_.size(), kMostChunks);
    return of_all;
  }

  /// What one device has pinned, all can read.
  std::shared_ptr<char[]> host_memory(std::size_t bytes) override {
    return pool_.ask_any([bytes](Engines& one) { return one.streamer()->host_memory(bytes); });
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
