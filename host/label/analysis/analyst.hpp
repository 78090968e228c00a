#pragma once

#include <memory>

#include "host/label/batch.hpp"
#include "host/label/request.hpp"
#include "host/label/summary.hpp"
#include "host/system/memory_allowance.hpp"

namespace gridmate::jobs {

/// Adds the labels that take a search or a table, as far as the options ask for them. Any number
/// of threads may use one at once.
class Analyst {
 public:
  /// Throws if the options make no sense.
  explicit Analyst(const LabelRequest& options);

  /// Must come before analyse(). Both must outlive the analysis. Searches borrow from `memory`.
  void attach(Backend& backend, LabelEngine& labeller, system::MemoryAllowance& memory);

  /// Fills `batch.analysis`, and amends the outcomes of dead positions and of their games.
  void analyse(LabelledBatch& batch, const SearchProgress& on_progress) const;

  /// Checks that `share` of an analysed batch's records on the reference, and adds what differs.
  void verify(const LabelledBatch& batch, double share, Verification& verification,
              const SearchProgress& on_progress) const;

 private:
  winnability::Winnability decide(const Position& position, Screening screening,
                                  const SearchProgress& on_progress) const;
  void decide_winnability(LabelledBatch& batch, const SearchProgress& on_progress) const;
  void backdate_dead_games(LabelledBatch& batch, const SearchProgress& on_progress) const;

  bool winnability_;
  std::uint32_t budget_;  ///< 0 for the quick proofs alone
  int mate_moves_;
  std::shared_ptr<const Tablebase> tablebase_;
  std::shared_ptr<SearchEngine> engine_;
  LabelEngine* labeller_ = nullptr;
  system::MemoryAllowance* memory_ = nullptr;
};

}  // namespace gridmate::jobs
