#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/perft/case.hpp"
#include "host/perft/tasks/split.hpp"

namespace gridmate::jobs {

/// Subtrees that one device has counted.
struct Tally {
  SubtreeRange subtrees;
  std::string device;
  std::vector<Count> figures;       ///< of each run in turn: see append_figures()
  std::optional<Place> saved_at{};  ///< its entry, if it comes from a checkpoint
};

/// Hears of counts as soon as they are settled, to save them. This one saves nothing.
class TallySaver {
 public:
  virtual ~TallySaver() = default;

  virtual void save(const Tally& /*tally*/) {}

  /// The device has failed a check.
  virtual void distrust(const std::string& /*device*/) {}

  /// What it saved in an earlier run has.
  virtual void disown(const std::string& /*device*/) {}
};

/// Knows which subtrees of a batch are open, taken or counted, and adds counts to their trees.
class SubtreeTable {
 public:
  /// Hears of the tallies in the order of the list: of each once all before it are in.
  using OnTally = std::function<void(const Tally&)>;

  SubtreeTable(const Split& split, const PerftRequest& request, OnTally on_tally)
      : split_(split),
        request_(request),
        on_tally_(std::move(on_tally)),
        total_work_(split.work({0, split.size()})) {
    if (split.size() > 0) give_back({0, split.size()});
  }

  /// The first open subtrees, up to about that much work.
  std::optional<SubtreeRange> take(double work) {
    if (open_.empty()) return std::nullopt;
    const SubtreeRange range = split_.front({open_.begin()->first, open_.begin()->second}, work);
    close(range);
    return range;
  }

  void give_back(SubtreeRange range) {
    open_.emplace(range.begin, range.end);
    open_work_ += split_.work(range);
  }

  /// For subtrees that were taken.
  void enter(Tally tally) {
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

  /// Takes the subtrees that an earlier run counted. Returns false unless the tally fits open ones.
  bool reserve(const Tally& tally) {
    const SubtreeRange range = tally.subtrees;
    const auto after = open_.upper_bound(range.begin);
    if (range.begin >= range.end || after == open_.begin() ||
        std::prev(after)->second < range.end ||
        tally.figures.size() != split_.runs(range).size() * figures_asked(request_)) {
      return false;
    }
    close(range);
    return true;
  }

  std::vector<SubtreeRange> open_ranges() const {
    std::vector<SubtreeRange> ranges;
    ranges.reserve(open_.size());
    for (const auto& [begin, end] : open_) ranges.push_back({begin, end});
    return ranges;
  }

  double total_work() const { return total_work_; }
  double open_work() const { return open_work_; }
  double counted_work() const { return counted_work_; }

  /// The subtrees before this one are all counted.
  std::size_t first_uncounted() const { return first_uncounted_; }

 private:
  void close(SubtreeRange range) {
    const auto [begin, end] = *std::prev(open_.upper_bound(range.begin));
    open_.erase(begin);
    if (begin < range.begin) open_.emplace(begin, range.begin);
    if (range.end < end) open_.emplace(range.end, end);
    open_work_ -= split_.work(range);
  }

  const Split& split_;
  const PerftRequest& request_;
  OnTally on_tally_;
  std::map<std::size_t, std::size_t> open_;  ///< from begin to end
  std::map<std::size_t, Tally> ahead_;       ///< of first_uncounted_, by their begin
  std::size_t first_uncounted_ = 0;
  double total_work_;
  double open_work_ = 0;
  double counted_work_ = 0;
};

}  // namespace gridmate::jobs
