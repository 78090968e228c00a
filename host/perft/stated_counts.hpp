#pragma once

// The counts that an input states: the operations of an EPD line, or the cells of a table.

#include <vector>

#include "host/formats/records/position_reader.hpp"
#include "host/perft/case.hpp"

namespace gridmate::jobs {

struct StatedCount {
  int depth = 0;
  Count nodes = 0;
  std::vector<StatedFigure> figures{};
};

struct StatedCounts {
  Position position;  ///< the record's own, or for a row of `divide` that after its move
  std::vector<StatedCount> counts;
  Diagnostics errors;       ///< one at most
  bool is_partial = false;  ///< at the depth that is asked for, it states only a part of the count
};

/// For ReadOptions::cells.
std::vector<std::string> cells_with_counts();

/// With a `depth`, the position is the record's own, and a table's rows at other depths state
/// nothing.
StatedCounts stated_counts(const formats::PositionRecord& record, std::optional<int> depth);

}  // namespace gridmate::jobs
