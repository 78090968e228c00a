#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/perft/tasks/split.hpp"

namespace gridmate::jobs {

/// Subtrees that one device has counted.
struct Tally {
  SubtreeRange subtrees;
  std::string device;
  std::vector<Count> figures;       ///< of each run in turn: see figures.hpp
  std::optional<Place> saved_at{};  ///< its entry, if it comes from a checkpoint
};

/// Knows which subtrees of a batch are open, taken or counted, and adds counts to their trees.
class SubtreeTable {
 public:
  /// Hears of the tallies in the order of the list: of each once all before it are in.
  using OnTally = std::function<void(const Tally&)>;

  SubtreeTable(const Split& split, const PerftRequest& request, OnTally on_tally);

  /// The first open subtrees, up to about that much work.
  std::optional<SubtreeRange> take(double work);
  void give_back(SubtreeRange range);

  /// For subtrees that were taken.
  void enter(Tally tally);

  /// Takes the subtrees that an earlier run counted. Returns false unless the tally fits open ones.
  bool reserve(const Tally& tally);

  std::vector<SubtreeRange> open_ranges() const;

  double total_work() const { return total_work_; }
  double open_work() const { return open_work_; }
  double counted_work() const { return counted_work_; }

  /// The subtrees before this one are all counted.
  std::size_t first_uncounted() const { return first_uncounted_; }

 private:
  void close(SubtreeRange range);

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
