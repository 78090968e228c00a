#include "host/perft/tasks/cut.hpp"

#include <tbb/parallel_sort.h>

#include <optional>
#include <queue>
#include <tuple>

#include "core/rules/move_list.hpp"
#include "core/rules/play.hpp"
#include "host/perft/request.hpp"

namespace gridmate::jobs {
namespace {

// The trees of a batch share these two. Cutting a ply deeper would gain two ranks a little, but
// take gigabytes on the lead and keep all devices waiting.
constexpr double kEnoughSubtrees = 1024;
constexpr double kMostSubtrees = 1 << 21;

/// Merging before the cut is complete, and after it only within a task: so cut as late as can be.
constexpr int kDepthInAForest = 3;

/// A subtree with a count of its own need only be quick to count again.
constexpr int kDepthOnItsOwn = 6;

/// A run is sorted at once, so it is no longer than that takes a moment for.
constexpr std::size_t kLongestRun = 1 << 20;

/// Positions with a child in common have the same waiter's men, unless one was captured. The
/// planes come last only to make the order the same in every run.
bool precedes(const Subtree& a, const Subtree& b) {
  const auto key = [](const Board& board) {
    const Bitboard men = board.pieces<Side::kWaiter>();
    return std::tuple(men & board.pawns(), men, board.mover, board.special, board.diagonal,
                      board.straight);
  };
  return key(a.root) < key(b.root);
}

/// The positions of one ply, as runs that are each in order.
class SortedRuns {
 public:
  SortedRuns(bool merge, const JobContext& context)
      : merge_(merge), context_(context), all_(context.memory / kListShareIsOneIn) {}

  /// Until they are joined, a position counts once for each run that it is in.
  std::size_t size() const { return all_.size(); }

  /// Empties `run`.
  void add(std::vector<Subtree>& run) {
    if (run.empty()) return;
    tbb::parallel_sort(run, precedes);
    std::size_t size = 1;
    for (const Subtree& next : std::span(run).subspan(1)) {
      if (!absorbs(run[size - 1], next)) run[size++] = next;
    }
    all_.append(std::span(run).first(size));
    ends_.push_back(all_.size());
    run.clear();
  }

  /// Makes one run of them.
  Subtrees& join() {
    if (ends_.size() <= 1) return all_;
    std::vector<Reader> readers;
    const auto later = [&](std::size_t a, std::size_t b) {
      return precedes(readers[b].block.back(), readers[a].block.back());
    };
    std::priority_queue<std::size_t, std::vector<std::size_t>, decltype(later)> heads(later);
    for (std::size_t run = 0; run < ends_.size(); ++run) {
      refill(readers.emplace_back(Reader{run == 0 ? 0 : ends_[run - 1], ends_[run]}));
      heads.push(run);
    }

    Subtrees joined(context_.memory / kListShareIsOneIn);
    std::vector<Subtree> block;
    while (!heads.empty()) {
      const std::size_t run = heads.top();
      heads.pop();
      const Subtree next = readers[run].block.back();
      readers[run].block.pop_back();
      if (refill(readers[run])) heads.push(run);
      if (!block.empty() && absorbs(block.back(), next)) continue;
      if (block.size() == kBlock) joined.append(std::exchange(block, {}));
      block.push_back(next);
    }
    joined.append(block);
    ends_ = {joined.size()};
    return all_ = std::move(joined);
  }

 private:
  static constexpr std::size_t kBlock = 256;

  struct Reader {
    std::size_t next;
    std::size_t end;
    std::vector<Subtree> block{};  ///< the last first
  };

  bool absorbs(Subtree& kept, const Subtree& next) const {
    if (!merge_ || kept.root != next.root) return false;
    kept.paths = saturating_add(kept.paths, next.paths);
    return true;
  }

  /// Returns whether the run has more.
  bool refill(Reader& reader) const {
    if (!reader.block.empty()) return true;
    context_.throw_if_stopped();
    reader.block = all_.read(reader.next, std::min(reader.next + kBlock, reader.end));
    reader.next += reader.block.size();
    std::ranges::reverse(reader.block);
    return !reader.block.empty();
  }

  bool merge_;
  const JobContext& context_;
  Subtrees all_;
  std::vector<std::size_t> ends_;
};

/// Nothing if it has more than `most` positions.
std::optional<Subtrees> next_ply(const Subtrees& ply, std::size_t most, bool merge,
                                 const JobContext& context) {
  constexpr std::size_t kReadAtOnce = 256;
  const std::size_t run_size = std::min(kLongestRun, context.memory / 4 / sizeof(Subtree));
  SortedRuns runs(merge, context);
  std::vector<Subtree> run;
  for (std::size_t first = 0; first < ply.size(); first += kReadAtOnce) {
    context.advance({0});
    for (const Subtree& parent : ply.read(first, std::min(first + kReadAtOnce, ply.size()))) {
      for (const Move move : MoveList(parent.root))
        run.push_back({play(parent.root, move), parent.paths});
    }
    if (run.size() >= run_size) runs.add(run);
    if (runs.size() > most + most / 2 && runs.join().size() > most) return std::nullopt;
  }
  runs.add(run);
  if (runs.join().size() > most) return std::nullopt;
  return std::move(runs.join());
}

/// A narrow tree has fewer cells than games, so that is the most slices that a tree gets.
std::size_t games_for(int depth, double share) {
  constexpr int kMostGamesLog = 18;
  constexpr double kFewestGames = 16;
  const auto games = static_cast<double>(1 << std::min(2 * depth - 4, kMostGamesLog));
  return static_cast<std::size_t>(std::max(games * share, kFewestGames));
}

}  // namespace

Cut slice_tree(const Board& root, int depth, int ply, double share, const JobContext& context) {
  const Cells cells({}, {&root, 1}, ply, games_for(depth, share));
  Cut cut{depth, Subtrees(context.memory / kListShareIsOneIn)};
  for (std::size_t cell = 0; cell < cells.size(); ++cell)
    cut.subtrees.append(std::array{Subtree{.root = root, .slice = cells.slice(cell, cell + 1)}});
  return cut;
}

Cut cut_tree(const Board& root, int depth, const CutRules& rules, const JobContext& context) {
  const auto enough = static_cast<std::size_t>(kEnoughSubtrees * rules.share);
  const auto most = static_cast<std::size_t>(kMostSubtrees * rules.share);
  const int deepest = rules.merge && !rules.itemised ? kDepthInAForest : kDepthOnItsOwn;
  Cut cut{depth, Subtrees(sizeof(Subtree))};
  cut.subtrees.append(std::array{Subtree{root}});
  // A subtree keeps a ply at least, because statistics are about the last move.
  while (cut.depth > 1 && (cut.depth > deepest || cut.subtrees.size() < enough)) {
    std::optional<Subtrees> children = next_ply(cut.subtrees, most, rules.merge, context);
    if (!children) break;
    cut = {cut.depth - 1, std::move(*children)};
  }
  return cut;
}

}  // namespace gridmate::jobs
