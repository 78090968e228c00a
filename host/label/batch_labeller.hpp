#pragma once

#include <string>
#include <string_view>
#include "host/label/analysis/searcher.hpp"
#include "host/label/columns.hpp"
#include "host/label/summary.hpp"

namespace gridmate::jobs {

// Each of these checks a `share` of a batch's records on the reference.

/// Whether a record is among that share of all. They are evenly spread, from the first one on.
bool is_sampled(std::uint64_t index, double share);

Verification verify(const LabelledBatch& batch, double share, LabelEngine& reference);

Verification verify_proofs(const LabelledBatch& batch, double share, const Advance& advance);
Verification verify_mates(const LabelledBatch& batch, double share, int max_moves,
                          const Advance& advance);

/// As in "the backend has ...; the reference has ...".
std::string both_answers(std::string_view backend, std::string_view reference);

/// Labels records that the host has read. Any number of threads may use one at once.
class BatchLabeller {
 public:
  /// The `searcher` must be attached. Without an `engine`, it is the reference, whose labels and
  /// mates need no check.
  BatchLabeller(std::unique_ptr<LabelEngine> engine, Searcher searcher, const LabelRequest& request,
                const LabelColumns& columns);

  std::size_t chunk_bytes() const { return engine_->chunk_bytes(); }
  const Searcher& searcher() const { return searcher_; }

  /// Checks that `share` of the records on the reference.
  LabelledBatch label(formats::RecordBatch records, double share, Verification& verification) const;

  /// Drops the rows that are not wanted, each as early as it can, and searches the rest.
  void select(LabelledBatch& batch, double share, Verification& verification,
              const Advance& advance) const;

 private:
  const LabelRequest& request_;
  const LabelColumns& columns_;
  bool is_reference_;
  std::unique_ptr<LabelEngine> engine_;
  std::unique_ptr<LabelEngine> checker_;
  Searcher searcher_;
};

}  // namespace gridmate::jobs
