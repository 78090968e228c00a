#include "host/perft/tasks/subtree_table.hpp"

#include "host/perft/figures.hpp"

namespace gridmate::jobs {

SubtreeTable::SubtreeTable(const Split& split, const PerftRequest& request, OnTally on_tally)
    : split_(split),
      request_(request),
      on_tally_(std::move(on_tally)),
      total_work_(split.work({0, split.size()})) {
  if (split.size() > 0) give_back({0, split.size()});
}

std::optional<SubtreeRange> SubtreeTable::take(double work) {
  if (open_.empty()) return std::nullopt;
  const SubtreeRange range = split_.front({open_.begin()->first, open_.begin()->second}, work);
  close(range);
  return range;
}

void SubtreeTable::give_back(SubtreeRange range) {
  open_.emplace(range.begin, range.end);
  open_work_ += split_.work(range);
}

void SubtreeTable::close(SubtreeRange range) {
  const auto [begin, end] = *std::prev(open_.upper_bound(range.begin));
  open_.erase(begin);
  if (begin < range.begin) open_.emplace(begin, range.begin);
  if (range.end < end) open_.emplace(range.end, end);
  open_work_ -= split_.work(range);
}

void SubtreeTable::enter(Tally tally) {
  const std::size_t width = figures_asked(request_);
  std::span<const Count> figures = tally.figures;
  for (const Split::Run& run : split_.runs(tally.subtrees)) {
    add_figures(request_, figures.first(width), *run.tree->whole);
    figures = figures.subspan(width);
  }
  counted_work_ += split_.work(tally.subtrees);

  const std::size_t begin = tally.subtrees.begin;
  ahead_.emplace(begin, std::move(tally));
  while (const auto next = ahead_.extract(first_uncounted_)) {
    first_uncounted_ = next.mapped().subtrees.end;
    on_tally_(next.mapped());
  }
}

bool SubtreeTable::reserve(const Tally& tally) {
  const SubtreeRange range = tally.subtrees;
  const auto after = open_.upper_bound(range.begin);
  if (range.begin >= range.end || after == open_.begin() || std::prev(after)->second < range.end ||
      tally.figures.size() != split_.runs(range).size() * figures_asked(request_)) {
    return false;
  }
  close(range);
  return true;
}

std::vector<SubtreeRange> SubtreeTable::open_ranges() const {
  std::vector<SubtreeRange> ranges;
  ranges.reserve(open_.size());
  for (const auto& [begin, end] : open_) ranges.push_back({begin, end});
  return ranges;
}

}  // namespace gridmate::jobs
