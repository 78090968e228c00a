#pragma once

#include <span>

#include "host/label/select/census.hpp"

namespace gridmate::jobs {

/// Enters the rows of a job in a census. They must come in order.
class PositionCensus {
 public:
  PositionCensus(std::size_t memory, const std::string& scratch) : census_(memory, scratch) {}

  /// Gives the row of the key at `place` the number `row`. False if it is known to be a repeat.
  bool enter(std::span<const RowKey> keys, std::size_t place, std::uint64_t row);

  Census::Next finish(const JobContext& context = {}) { return census_.finish(context); }

 private:
  Census census_;
  std::vector<const Sighting*> met_in_game_;
};

/// For what is like no other row, such as an error. No position has that board, for lack of kings.
inline Sighting lone_sighting(std::uint64_t row) {
  return {.board = {.mover = row}, .row = row & INT64_MAX, .black_to_move = 0, .counts = {}};
}

}  // namespace gridmate::jobs
