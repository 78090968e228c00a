#pragma once

#include <memory>

#include "host/jobs/label/batch.hpp"
#include "host/jobs/label/options.hpp"
#include "host/jobs/label/summary.hpp"

namespace gridmate::jobs {

/// Adds the labels that take a search or a table, as far as the options ask for them. Any number
/// of threads may use one at once.
class Analyst {
 public:
  /// Throws if the options make no sense.
  explicit Analyst(const LabelOptions& options);

  /// Must come before analyse(). `labeller` must outlive the analysis.
  void attach(Backend& backend, LabelEngine& labeller);

  /// Fills `batch.analysis`, and amends the outcomes of dead positions and of their games.
  void analyse(LabelledBatch& batch) const;

  /// Checks that `share` of an analysed batch's records on the reference, and adds what differs.
  void verify(const LabelledBatch& batch, double share, Verification& verification) const;

 private:
  void decide_winnability(LabelledBatch& batch) const;
  void backdate_dead_games(LabelledBatch& batch) const;

  bool winnability_;
  std::uint32_t budget_;  ///< 0 for the quick proofs alone
  int mate_moves_;
  std::shared_ptr<const Tablebase> tablebase_;
  std::shared_ptr<SearchEngine> engine_;
  LabelEngine* labeller_ = nullptr;
};

}  // namespace gridmate::jobs
