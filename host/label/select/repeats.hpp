#pragma once

#include "host/label/batch.hpp"

namespace gridmate::jobs {

/// Drops repeats from one part of a job, in place of a Labeller's own means, which see no further
/// than that part. Each function gets one batch at a time, in order.
class Repeats {
 public:
  virtual ~Repeats() = default;

  virtual void drop_games(LabelledBatch& batch) = 0;

  /// Also fills LabelledBatch::counts.
  virtual void drop_positions(LabelledBatch& batch) = 0;

  /// Then no row is left, and none needs to be verified.
  virtual bool only_looks() const = 0;
};

}  // namespace gridmate::jobs
