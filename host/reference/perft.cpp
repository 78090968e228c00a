#include "host/reference/backend.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/diagnostic.hpp"
#include "host/reference/convert.hpp"

namespace gridmate::reference {
namespace {

constexpr std::size_t kBytesBesideEntry = 48;  // a standard table's links, bucket and padding
constexpr int kProgressDepth = 3;

/// A position and the depth that is left.
using Subtree = std::pair<Board, int>;

struct Hash {
  std::size_t operator()(const Board& board) const { return hash(board); }
  std::size_t operator()(const Subtree& tree) const { return hash(tree.first) + tree.second; }
};

/// A Tally holds the first of the Statistics: the nodes alone, or all of them.
template <std::size_t Size>
using Tally = std::array<Count, Size>;

Statistics<Count> classify(const Mailbox& before, Ply ply) {
  const Mailbox after = before.after(ply);
  const std::vector<Cell> checkers = after.attackers(after.king(after.turn()), before.turn());
  const Cell arrival = before.is_castling(ply) ? castled_rook(ply) : ply.to;
  Statistics<Count> counts{};
  counts[kNodes] = 1;
  counts[kCaptures] = before.is_capture(ply);
  counts[kEnPassant] = before.is_en_passant(ply);
  counts[kCastles] = before.is_castling(ply);
  counts[kPromotions] = ply.promotion != Kind::kNone;
  counts[kChecks] = !checkers.empty();
  counts[kDiscoveredChecks] = checkers.size() == 1 && checkers.front() != arrival;
  counts[kDoubleChecks] = checkers.size() > 1;
  counts[kCheckmates] = after.checkmate();
  return counts;
}

template <std::size_t Size>
class Walker {
 public:
  Walker(std::size_t memory, Slice slice, std::function<void()> report)
      : capacity_(memory / (sizeof(Subtree) + sizeof(Tally<Size>) + kBytesBesideEntry)),
        slice_(slice),
        report_(std::move(report)) {}

  Tally<Size> walk(const Mailbox& board, int depth) {
    if (depth == 0) return {1};
    if (!slice_.is_whole() && slice_ply(depth, Size > 1) == 0 &&
        !slice_.contains(slice_key(to_board(board)))) {
      return {};
    }
    if (depth == 1 || capacity_ == 0) return sum_over_plies(board, depth);
    const Subtree tree{to_board(board), depth};
    if (const auto found = known_.find(tree); found != known_.end()) return found->second;
    const Tally<Size> tally = sum_over_plies(board, depth);
    if (known_.size() == capacity_) known_.clear();
    known_.emplace(tree, tally);
    return tally;
  }

 private:
  Tally<Size> sum_over_plies(const Mailbox& board, int depth) {
    if (depth == kProgressDepth) report_();
    Tally<Size> sum{};
    for (const Ply ply : board.legal_plies()) {
      const Tally<Size> part = depth > 1 ? walk(board.after(ply), depth - 1) : last_ply(board, ply);
      for (std::size_t i = 0; i < Size; ++i) sum[i] = saturating_add(sum[i], part[i]);
    }
    return sum;
  }

  static Tally<Size> last_ply(const Mailbox& board, Ply ply) {
    if constexpr (Size == 1) {
      return {1};
    } else {
      return classify(board, ply);
    }
  }

  std::size_t capacity_;
  Slice slice_;
  std::function<void()> report_;
  std::unordered_map<Subtree, Tally<Size>, Hash> known_;
};

class Engine final : public PerftEngine {
 public:
  explicit Engine(std::size_t memory) : memory_(memory) {}

  std::vector<Count> count(std::span<const Board> roots, const PerftOptions& options) override {
    std::vector<Count> counts;
    counts.reserve(roots.size());
    for (const Tally<1>& tally : walk_all<1>(roots, options)) counts.push_back(tally[kNodes]);
    return counts;
  }

  std::vector<Statistics<Count>> statistics(std::span<const Board> roots,
                                            const PerftOptions& options) override {
    return walk_all<kStatisticCount>(roots, options);
  }

  std::uint64_t count_unique(const Board& root, const PerftOptions& options) override {
    const std::size_t capacity = memory_ / (sizeof(Board) + kBytesBesideEntry);
    std::unordered_set<Board, Hash> level{root};
    for (int depth = 0; depth < options.depth; ++depth) {
      std::unordered_set<Board, Hash> next;
      for (const Board& board : level) {
        const Mailbox mailbox = to_mailbox(board);
        for (const Ply ply : mailbox.legal_plies()) next.insert(to_board(mailbox.after(ply)));
        if (level.size() + next.size() > capacity) {
          throw Failure("the distinct positions at depth " + std::to_string(depth + 1) +
                        " do not fit in memory; raise " + kMemoryOption);
        }
        options.on_progress(static_cast<double>(depth) / options.depth, 0);
      }
      level = std::move(next);
    }
    return std::ranges::count_if(
        level, [&](const Board& board) { return options.slice.contains(fine_slice_key(board)); });
  }

 private:
  template <std::size_t Size>
  std::vector<Tally<Size>> walk_all(std::span<const Board> roots,
                                    const PerftOptions& options) const {
    std::atomic<std::size_t> done = 0;
    const std::function<void()> report = [&] {
      options.on_progress(static_cast<double>(done) / static_cast<double>(roots.size()), 0);
    };
    const std::size_t share = options.merge ? memory_ / tbb::this_task_arena::max_concurrency() : 0;
    tbb::enumerable_thread_specific<Walker<Size>> walkers(share, options.slice, report);
    std::vector<Tally<Size>> tallies(roots.size());
    tbb::parallel_for(std::size_t{0}, roots.size(), [&](std::size_t index) {
      tallies[index] = walkers.local().walk(to_mailbox(roots[index]), options.depth);
      ++done;
      report();
    });
    return tallies;
  }

  std::size_t memory_;
};

}  // namespace

std::unique_ptr<PerftEngine> make_perft_engine(std::size_t memory) {
  return std::make_unique<Engine>(memory);
}

}  // namespace gridmate::reference
