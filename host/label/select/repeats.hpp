#pragma once

#include "host/label/batch.hpp"

namespace gridmate::jobs {

/// Drops the rows that `unique_games` and `unique` rule out. Each function gets one batch at a
/// time, in order.
class Repeats {
 public:
  virtual ~Repeats() = default;

  virtual void drop_games(LabelledBatch& batch) = 0;

  /// It fills LabelledBatch::counts, if it knows them already.
  virtual void drop_positions(LabelledBatch& batch) = 0;

  /// Then no row is left, and none needs to be verified.
  virtual bool only_looks() const = 0;
};

}  // namespace gridmate::jobs
