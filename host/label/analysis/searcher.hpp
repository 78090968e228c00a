#pragma once

#include <memory>

#include "host/label/analysis/tablebase.hpp"
#include "host/label/batch.hpp"
#include "host/label/request.hpp"
#include "host/system/memory_allowance.hpp"

namespace gridmate::jobs {

/// Hears each further share of some work that is finished. It may throw to stop that.
using Advance = std::function<void(double)>;

/// Adds the labels that take a proof, a search or a table, as far as the options ask for them. Any
/// number of threads may use one at once.
class Searcher {
 public:
  /// Throws if the options make no sense.
  explicit Searcher(const LabelRequest& options);

  /// Must come before the rest. The backend searches for mates, and the searches for helpmates
  /// borrow from `memory`. Both must outlive the analysis.
  void attach(Backend& backend, system::MemoryAllowance& memory);

  /// Finds who can mate, and amends the outcomes of dead positions and of their games.
  void prove(LabelledBatch& batch, bool dates_endings, const Advance& advance) const;

  /// For mates, and in the tablebase.
  void search(LabelledBatch& batch, const Advance& advance) const;

  /// The same, for the positions that a device asks about.
  HostSearches for_device(const Advance& advance) const;

 private:
  winnability::Winnability decide(const Position& position, const winnability::Pulse& pulse) const;
  std::vector<winnability::Decision> decide(std::span<const Position> positions,
                                            const Advance& advance) const;
  void decide_open_positions(LabelledBatch& batch, const Advance& advance) const;
  void rule_on_games(LabelledBatch& batch, bool dates_endings, const Advance& advance) const;

  bool each_side_;        ///< whether every row wants the verdicts on both players
  std::uint32_t budget_;  ///< 0 for the quick proofs alone
  int mate_moves_;
  std::shared_ptr<const Tablebase> tablebase_;
  std::shared_ptr<SearchEngine> engine_;
  system::MemoryAllowance* memory_ = nullptr;
};

}  // namespace gridmate::jobs
