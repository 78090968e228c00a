#include "core/perft/distinct.hpp"

#include <numeric>

#include "core/perft/merge_index.hpp"

namespace gridmate {
namespace {

constexpr std::size_t kBytesPerPosition = sizeof(Board) + MergeIndex::kBytesPerNode;
constexpr std::size_t kGamesToFindCells = 1 << 16;

/// A tree this deep is likely to be narrow, with each ply as large as the last.
constexpr int kDeep = 9;

/// Passes that give their set a part of the memory, and their walk the rest.
class Passes {
 public:
  Passes(int depth, std::size_t memory, std::size_t for_set, const CountSlice& count_slice)
      : depth_(depth), for_walk_(memory - for_set), count_slice_(count_slice) {
    constexpr double kHighBranching = 40;
    const std::size_t most = std::min(for_set / kBytesPerPosition, MergeIndex::kMaxNodes);
    const double useful = std::min(std::pow(kHighBranching, depth), static_cast<double>(most));
    capacity_ = std::max<std::size_t>(static_cast<std::size_t>(useful), 2 * kMaxMoves);
  }

  std::optional<std::uint64_t> try_at_once(Slice slice, ProgressSpan span) const {
    return count_slice_({.plies = depth_,
                         .slice = slice,
                         .slice_beyond = 1,
                         .memory = for_walk_,
                         .span = span,
                         .may_make_passes = false,
                         .must_merge = true},
                        capacity_);
  }

  /// It fails soon if it fails, and shows no progress that would have to be taken back.
  std::optional<std::uint64_t> try_first(Slice slice) const {
    const bool may_fit = std::pow(kGrowthOfAPly, depth_) < static_cast<double>(capacity_);
    return try_at_once(slice, {0, may_fit ? 1.0 : 0.0});
  }

  std::uint64_t count(const Cells& cells) const {
    std::uint64_t total = 0;
    std::size_t width = 1;
    for (std::size_t begin = 0; begin < cells.size();) {
      const std::size_t end = std::min(begin + width, cells.size());
      const Slice slice = cells.slice(begin, end);
      const ProgressSpan span = ProgressSpan{}.part(begin, end, cells.size());
      const std::optional<std::uint64_t> count = try_at_once(slice, span);
      if (!count && end - begin > 1) {
        width = (end - begin) / 2;
        continue;
      }
      const std::uint64_t found = count ? *count : count_in_halves(slice, span);
      total += found;
      width = next_pass_width(width, static_cast<double>(found) / static_cast<double>(capacity_));
      begin = end;
    }
    return total;
  }

 private:
  /// For a single cell that overflows.
  std::uint64_t count_in_halves(Slice slice, ProgressSpan span) const {
    if (slice.first == slice.last) throw too_many_distinct_positions();
    const SliceKey middle = std::midpoint(slice.first, slice.last);
    const auto count_half = [&](Slice half, ProgressSpan part) {
      const std::optional<std::uint64_t> count = try_at_once(half, part);
      return count ? *count : count_in_halves(half, part);
    };
    const std::uint64_t lower = count_half({slice.first, middle}, span.part(0, 1, 2));
    return lower + count_half({middle + 1, slice.last}, span.part(1, 2, 2));
  }

  int depth_;
  std::size_t for_walk_;
  std::size_t capacity_;
  const CountSlice& count_slice_;
};

}  // namespace

std::uint64_t count_distinct(const Board& root, const PerftOptions& options, std::size_t memory,
                             const CountSlice& count_slice) {
  if (options.depth == 0) return options.slice.contains(fine_slice_key(root)) ? 1 : 0;
  const std::size_t for_set = options.depth >= kDeep ? memory / 4 : memory / 4 * 3;
  const Passes passes(options.depth, memory, for_set, count_slice);
  if (const std::optional<std::uint64_t> count = passes.try_first(options.slice)) return *count;
  return passes.count(Cells(options.slice, {&root, 1}, options.depth, kGamesToFindCells));
}

}  // namespace gridmate
