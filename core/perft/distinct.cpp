#include "core/perft/distinct.hpp"

#include <numeric>

#include "core/diagnostic.hpp"
#include "core/perft/frontier_walk.hpp"
#include "core/perft/merge_index.hpp"

namespace gridmate {
namespace {

constexpr std::size_t kGamesToFindCells = 1 << 16;

/// For a single cell that overflows.
std::uint64_t count_in_halves(Slice slice, ProgressSpan span, const CountSlice& count_slice) {
  if (slice.first == slice.last) {
    throw Failure("the distinct positions do not fit in memory, even in passes: raise " +
                  kMemoryOption);
  }
  const SliceKey middle = std::midpoint(slice.first, slice.last);
  const auto count_half = [&](Slice half, ProgressSpan part) {
    const std::optional<std::uint64_t> count = count_slice(half, part);
    return count ? *count : count_in_halves(half, part, count_slice);
  };
  const std::uint64_t lower = count_half({slice.first, middle}, span.part(0, 1, 2));
  return lower + count_half({middle + 1, slice.last}, span.part(1, 2, 2));
}

}  // namespace

std::size_t distinct_capacity(const PerftOptions& options, std::size_t most) {
  constexpr double kHighBranching = 40;
  const double useful =
      std::min({std::pow(kHighBranching, options.depth), static_cast<double>(most),
                static_cast<double>(MergeIndex::kMaxNodes)});
  return std::max<std::size_t>(static_cast<std::size_t>(useful), 2 * kMaxMoves);
}

std::uint64_t count_distinct(const Board& root, const PerftOptions& options, std::size_t capacity,
                             const CountSlice& count_slice) {
  // The first try fails soon if it fails, and shows no progress that would have to be taken back.
  const bool may_fit = std::pow(kGrowthOfAPly, options.depth) < static_cast<double>(capacity);
  if (const auto count = count_slice(options.slice, {0, may_fit ? 1.0 : 0.0})) return *count;

  const Cells cells(options.slice, {&root, 1}, options.depth, kGamesToFindCells);
  std::uint64_t total = 0;
  std::size_t width = 1;
  for (std::size_t begin = 0; begin < cells.size();) {
    const std::size_t end = std::min(begin + width, cells.size());
    const ProgressSpan span = ProgressSpan{}.part(begin, end, cells.size());
    const std::optional<std::uint64_t> count = count_slice(cells.slice(begin, end), span);
    if (!count && end - begin > 1) {
      width = (end - begin) / 2;
      continue;
    }
    const std::uint64_t found =
        count ? *count : count_in_halves(cells.slice(begin, end), span, count_slice);
    total += found;
    width = next_pass_width(width, static_cast<double>(found) / static_cast<double>(capacity));
    begin = end;
  }
  return total;
}

}  // namespace gridmate
