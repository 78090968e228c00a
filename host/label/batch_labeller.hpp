#pragma once

#include "host/label/analysis/analyst.hpp"
#include "host/label/columns.hpp"
#include "host/label/summary.hpp"

namespace gridmate::jobs {

/// Labels records that the host has read. Any number of threads may use one at once.
class BatchLabeller {
 public:
  /// The `analyst` must be attached. Without an `engine`, it is the reference, whose labels and
  /// mates need no check.
  BatchLabeller(std::unique_ptr<LabelEngine> engine, Analyst analyst, const LabelRequest& request,
                const LabelColumns& columns);

  std::size_t chunk_bytes() const { return engine_->chunk_bytes(); }
  const Analyst& analyst() const { return analyst_; }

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
  Analyst analyst_;
};

}  // namespace gridmate::jobs
