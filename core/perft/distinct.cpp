#include "core/perft/distinct.hpp"

#include <numeric>

#include "core/perft/merge_index.hpp"

namespace gridmate {
namespace {

constexpr std::size_t kBytesPerPosition = sizeof(Board) + MergeIndex::kBytesPerNode;
constexpr std::size_t kGamesToFindCells = 1 << 16;

/// A tree this deep is likely to be narrow, with each ply as large as the last.
constexpr int kDeep = 9;

/// The set has one part in this many of the memory, and the walk has the rest.
constexpr std::size_t kSetShareIsOneIn = 4;

class Passes {
 public:
  /// The slices of tasks are keyed by the waiter's men. Those of the mover make better passes: a
  /// parent then has all its children in one, but for captures.
  Passes(const Board& root, const PerftOptions& options, std::size_t memory,
         const RunPass& run_pass)
      : root_(root),
        depth_(options.depth),
        keyed_(options.slice.is_whole() ? Side::kMover : Side::kWaiter),
        for_walk_(memory - memory / kSetShareIsOneIn),
        run_pass_(run_pass) {
    constexpr double kHighBranching = 40;
    const std::size_t most =
        std::min(memory / kSetShareIsOneIn / kBytesPerPosition, MergeIndex::kMaxNodes);
    const double useful = std::min(std::pow(kHighBranching, depth_), static_cast<double>(most));
    capacity_ = std::max<std::size_t>(static_cast<std::size_t>(useful), 2 * kMaxMoves);
  }

  std::uint64_t count(Slice slice) const {
    const double passes = std::pow(kGrowthOfAPly, depth_) / static_cast<double>(capacity_);
    // Each pass would walk most of a narrow tree, or of the top of a task's slice. An attempt that
    // is likely to fail shows no progress, which would have to be taken back.
    if (passes < 1 || depth_ >= kDeep || !slice.is_whole()) {
      if (const auto found = try_at_once(slice, {0, passes < 1 ? 1.0 : 0.0}))
        return found->positions;
    }
    const Cells cells(slice, {&root_, 1}, keyed_ == Side::kMover ? depth_ - 1 : depth_,
                      kGamesToFindCells);
    const double width = static_cast<double>(cells.size()) / (2 * std::max(passes, 1.0));
    return count(cells, static_cast<std::size_t>(width) + 1);
  }

 private:
  std::optional<PassResult> try_at_once(Slice slice, ProgressSpan span) const {
    const Board last_mover = depth_ % 2 == 0 ? root_ : pass(root_);
    return run_pass_({.plies = depth_,
                      .slice = slice,
                      .slice_beyond = 1,
                      .keyed = keyed_,
                      .memory = for_walk_,
                      .span = span,
                      .may_make_passes = false,
                      .must_merge = true},
                     {slice, keyed_, popcount(last_mover.pieces<Side::kMover>()), capacity_});
  }

  std::uint64_t count(const Cells& cells, std::size_t width) const {
    std::uint64_t total = 0;
    for (std::size_t begin = 0; begin < cells.size();) {
      const std::size_t end = std::min(begin + width, cells.size());
      const Slice slice = cells.slice(begin, end);
      const ProgressSpan span = ProgressSpan{}.part(begin, end, cells.size());
      if (const std::optional<PassResult> found = try_at_once(slice, span)) {
        total += found->positions;
        width = next_pass_width(width, found->fill);
      } else if (end - begin > 1) {
        width = (end - begin) / 2;
        continue;
      } else {
        total += count_in_halves(slice, span);
      }
      begin = end;
    }
    return total;
  }

  /// For a single cell that overflows.
  std::uint64_t count_in_halves(Slice slice, ProgressSpan span) const {
    if (slice.first == slice.last) throw too_many_distinct_positions();
    const SliceKey middle = std::midpoint(slice.first, slice.last);
    const auto count_half = [&](Slice half, ProgressSpan part) {
      const std::optional<PassResult> found = try_at_once(half, part);
      return found ? found->positions : count_in_halves(half, part);
    };
    const std::uint64_t lower = count_half({slice.first, middle}, span.part(0, 1, 2));
    return lower + count_half({middle + 1, slice.last}, span.part(1, 2, 2));
  }

  Board root_;
  int depth_;
  Side keyed_;
  std::size_t for_walk_;
  std::size_t capacity_;
  const RunPass& run_pass_;
};

}  // namespace

std::uint64_t count_distinct(const Board& root, const PerftOptions& options, std::size_t memory,
                             const RunPass& run_pass) {
  if (options.depth == 0) return options.slice.contains(fine_slice_key(root)) ? 1 : 0;
  return Passes(root, options, memory, run_pass).count(options.slice);
}

}  // namespace gridmate
