#pragma once

// A table in Apache Arrow's layout: a Parquet file, Arrow IPC, or one in Python's memory. Arrow's
// library is in a module, and this is all that passes between the two for reading.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "host/formats/arrow/abi.hpp"

namespace gridmate::formats {

/// Some rows of the columns that were asked for.
struct ArrowBlock {
  std::shared_ptr<const void> owner;
  std::vector<const ArrowArray*> columns;
  std::int64_t first = 0;  ///< in each column
  std::int64_t size = 0;
};

/// Any number of threads may read different groups at once.
class ArrowTable {
 public:
  /// Gives nothing after the last.
  using NextBlock = std::function<std::optional<ArrowBlock>()>;

  virtual ~ArrowTable() = default;

  /// A struct with a child for each column.
  virtual const ArrowSchema& schema() const = 0;

  /// Groups of rows can be read apart from each other. A stream is one group.
  virtual std::size_t group_count() const = 0;

  /// `columns` rise. The result must not outlive the table.
  virtual NextBlock read(std::size_t group, std::vector<int> columns) const = 0;

  /// The first rows, if there are any. It must come before read().
  virtual std::optional<ArrowBlock> sample(const std::vector<int>& columns) const {
    for (std::size_t group = 0; group < group_count(); ++group) {
      if (auto block = read(group, columns)(); block && block->size > 0) return block;
    }
    return std::nullopt;
  }
};

/// The rows of a struct array, in these of its children.
inline ArrowBlock block_of(const std::shared_ptr<const ArrowArray>& rows,
                           std::span<const int> children) {
  ArrowBlock block{rows, {}, rows->offset, rows->length};
  for (const int child : children) block.columns.push_back(rows->children[child]);
  return block;
}

enum class ArrowFileKind : std::uint8_t { kParquet, kIpcFile, kIpcStream };

/// Both fill their buffer, falling short only at the end, and may throw.
struct ArrowFileBytes {
  std::uint64_t size = 0;
  std::function<std::size_t(std::uint64_t offset, std::span<char>)> read_at;  ///< of a file
  std::function<std::size_t(std::span<char>)> read;                           ///< of a stream
};

/// The module's entry point. The caller owns the result.
extern "C" ArrowTable* gridmate_open_arrow_file(ArrowFileKind kind, const ArrowFileBytes& bytes);

}  // namespace gridmate::formats
