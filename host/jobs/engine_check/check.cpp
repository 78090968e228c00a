#include "host/jobs/engine_check/check.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>

#include "core/move_list.hpp"

namespace gridmate::jobs {
namespace {

constexpr std::size_t kBatchSize = 256;

std::vector<Setup> choose_setups(const EngineCheckOptions& options, bool engine_offers_chess960) {
  const bool with_chess960 = options.chess960 || engine_offers_chess960;
  const bool built_in = options.suite.empty();
  std::vector<Setup> setups = built_in ? tricky_setups(with_chess960) : options.suite;
  const std::vector<Setup> random = random_setups(
      options.seed, options.random_positions.value_or(built_in ? kDefaultRandomPositions : 0),
      with_chess960);
  setups.insert(setups.end(), random.begin(), random.end());
  return setups;
}

/// Hands out the positions in order, each with its true counts, and gathers what is found.
class Check {
 public:
  Check(const EngineCheckOptions& options, PerftEngine& perft, std::vector<Setup> setups)
      : options_(options), perft_(perft), setups_(std::move(setups)) {}

  std::size_t size() const { return setups_.size(); }

  void work(ForeignEngine& engine, const std::function<void(std::size_t, std::size_t)>& progress) {
    const Oracle oracle = [this](const Position& position, int depth) {
      const std::lock_guard lock(mutex_);
      return divide_all(perft_, {&position, 1}, depth).front();
    };
    while (const std::optional<Task> task = next_task()) {
      progress(task->index, size());
      if (auto finding =
              diagnose(engine, oracle, setups_[task->index], options_.depth, task->truth)) {
        finding->index = task->index + 1;
        const std::lock_guard lock(mutex_);
        findings_.push_back(std::move(*finding));
        if (!options_.keep_going) stop();
      }
    }
  }

  void stop() { stopped_ = true; }

  EngineCheckResult result() {
    std::ranges::sort(findings_, {}, &Finding::index);
    std::span<const Setup> checked = setups_;
    if (!options_.keep_going && !findings_.empty()) {
      findings_.resize(1);
      checked = checked.first(findings_.front().index);
    }
    const auto chess960 =
        std::ranges::count_if(checked, [](const Setup& setup) { return setup.position.chess960; });
    return {checked.size(), static_cast<std::size_t>(chess960), std::move(findings_)};
  }

 private:
  struct Task {
    std::size_t index;
    std::vector<Count> truth;
  };

  std::optional<Task> next_task() {
    const std::lock_guard lock(mutex_);
    if (stopped_ || next_ == size()) return std::nullopt;
    if (next_ % kBatchSize == 0) {
      std::vector<Position> batch;
      for (std::size_t index = next_; index < std::min(size(), next_ + kBatchSize); ++index) {
        batch.push_back(setups_[index].position);
      }
      truths_ = divide_all(perft_, batch, options_.depth);
    }
    const std::size_t index = next_++;
    return Task{index, std::move(truths_[index % kBatchSize])};
  }

  const EngineCheckOptions& options_;
  PerftEngine& perft_;
  std::vector<Setup> setups_;
  std::atomic<bool> stopped_ = false;

  std::mutex mutex_;  ///< for all below, and for `perft_`
  std::size_t next_ = 0;
  std::vector<std::vector<Count>> truths_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<std::vector<Count>> divide_all(PerftEngine& perft, std::span<const Position> positions,
                                           int depth) {
  std::vector<Board> children;
  std::vector<std::vector<Count>> divides;
  for (const Position& position : positions) {
    const MoveList moves(position.board);
    for (const Move move : moves) children.push_back(play(position.board, move));
    divides.emplace_back(moves.size());
  }
  const std::vector<Count> counts = perft.count(children, {.depth = depth - 1});
  if (std::ranges::count(counts, kOverflow) > 0) throw Error("overflow: a count passes 2^128");
  auto next = counts.begin();
  for (std::vector<Count>& divide : divides) {
    for (Count& count : divide) count = *next++;
  }
  return divides;
}

EngineCheckResult check_engine(const EngineCheckOptions& options, PerftEngine& perft,
                               const std::function<void(std::size_t, std::size_t)>& on_progress) {
  const std::unique_ptr<ForeignEngine> first = open_engine(options.engine);
  Check check(options, perft, choose_setups(options, first->offers_chess960()));
  const auto work = [&](ForeignEngine* engine) {
    try {
      check.work(engine != nullptr ? *engine : *open_engine(options.engine), on_progress);
    } catch (...) {
      check.stop();
      throw;
    }
  };
  // These threads only wait on their engines, so they are not oneTBB's, nor bound by --threads.
  std::vector<std::future<void>> others;
  for (std::size_t job = 1; job < std::min(options.jobs, check.size()); ++job) {
    others.push_back(std::async(std::launch::async, work, nullptr));
  }
  work(first.get());
  for (std::future<void>& other : others) other.get();
  return check.result();
}

}  // namespace gridmate::jobs
