#pragma once

// A table that `label` has written with a row for each ply holds positions, and in further columns
// what it knew of their games. Rows for training take that back.

#include <array>
#include <span>
#include <string>

#include "host/label/batch.hpp"

namespace gridmate::jobs {

/// They are read as the first tags.
inline constexpr std::array<std::string_view, 4> kStoredColumns = {"uci", "move_index", "declared",
                                                                   "game_key"};

/// A column that a job shows or tests, and that a position alone does not give.
struct ColumnOfGames {
  std::string name;
  Fact fact;
};

/// If the batch is of such a table, gives its positions their moves, statements and keys. Throws
/// if the job wants more than the table has, or if a cell cannot be what its column says.
void read_stored_plies(LabelledBatch& batch, const StreamPlan& plan,
                       std::span<const ColumnOfGames> wanted);

}  // namespace gridmate::jobs
