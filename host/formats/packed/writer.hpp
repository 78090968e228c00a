#pragma once

// From games to the columns of a packed file.

#include <functional>
#include <span>
#include <vector>

#include "host/formats/packed/tag_columns.hpp"
#include "host/formats/records/records.hpp"

namespace gridmate::formats {

struct PackedColumn {
  Field field;

  /// The batch must have annotations, and each game that cannot be played must have its error.
  std::function<void(Column&, const RecordBatch&, std::size_t record)> append;
};

/// `places` are those of the `tags` among ReadOptions::tags.
std::vector<PackedColumn> packed_columns(std::span<const TagColumn> tags,
                                         std::span<const std::size_t> places);

/// A warning for each kind of thing in a game's text that those columns do not keep.
Diagnostics left_out_by_packing(const RecordBatch& batch, std::size_t record);

}  // namespace gridmate::formats
