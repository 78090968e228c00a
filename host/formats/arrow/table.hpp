#pragma once

// A table in Apache Arrow's layout: a Parquet file, Arrow IPC, or one in Python's memory. Arrow's
// library is in a module, and this is all that passes between the two for reading.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

struct ArrowArray;
struct ArrowSchema;

namespace gridmate::formats {

/// One of the structs of Arrow's C interfaces, which is released unless it has been moved out.
template <class Struct>
struct Owned : Struct {
  Owned() : Struct{} {}
  explicit Owned(Struct* source) : Struct(*source) { source->release = nullptr; }
  Owned(Owned&& other) noexcept : Owned(&other) {}
  Owned& operator=(Owned&&) = delete;
  ~Owned() {
    if (this->release != nullptr) this->release(this);
  }
};

/// Some rows of some columns.
struct ArrowBlock {
  std::shared_ptr<const void> owner;
  std::vector<const ArrowArray*> columns;
  std::vector<const ArrowSchema*>
      types;               ///< a block may have a dictionary where its table has none
  std::int64_t first = 0;  ///< in each column
  std::int64_t size = 0;
};

/// A block that has been found, but not decoded.
struct ArrowPiece {
  std::size_t bytes = 0;               ///< about what it will hold
  std::function<ArrowBlock()> decode;  ///< any thread may call it, once
};

/// Gives the pieces of one or more columns in their order, and nothing after the last.
using ColumnStream = std::function<std::optional<ArrowPiece>()>;

struct GroupRange {
  std::size_t first = 0;
  std::size_t end = 0;
};

/// What a file says of one column in one group.
struct ColumnStatistics {
  std::int64_t rows = 0;  ///< of the group
  bool has_nulls = true;
  std::optional<ArrowBlock> ends;  ///< if known: the least and the greatest value, or no rows
};

class ArrowTable {
 public:
  virtual ~ArrowTable() = default;

  /// A struct with a child for each column.
  virtual const ArrowSchema& schema() const = 0;

  /// Groups of rows can be read apart from each other. A stream is one group.
  virtual std::size_t group_count() const = 0;

  /// 0 unless they are in memory.
  virtual std::uint64_t row_count() const { return 0; }

  /// Strands of equally many rows, which have the `columns` in turn. Those rise. Nothing of the
  /// result may outlive the table.
  virtual std::vector<ColumnStream> read(GroupRange groups,
                                         const std::vector<int>& columns) const = 0;

  virtual std::optional<ColumnStatistics> statistics(std::size_t /*group*/, int /*column*/) const {
    return std::nullopt;
  }

  /// The first rows of a column, if there are any. It must come before read().
  virtual ArrowBlock sample(int column) const {
    const ColumnStream next = read({0, group_count()}, {column})[0];
    while (const std::optional<ArrowPiece> piece = next()) {
      if (ArrowBlock block = piece->decode(); block.size > 0) return block;
    }
    return {};
  }
};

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
