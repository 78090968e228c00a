#pragma once

// Packed games as one more kind of table.

#include <map>

#include "host/formats/arrow/values.hpp"
#include "host/formats/tables/table_format.hpp"

namespace gridmate::formats {

class PackedFormat final : public TableFormat {
 public:
  /// Nothing for another table. Throws for a later version, or if a column is missing. A table that
  /// another program has written again has lost its metadata, and is known by its columns.
  static std::unique_ptr<PackedFormat> recognise(const ArrowSchema& schema,
                                                 std::span<const std::string> names,
                                                 const ReadOptions& options);

  PackedFormat(TableLayout layout, ReadOptions options, Metadata metadata)
      : TableFormat(std::move(layout), std::move(options)), metadata_(std::move(metadata)) {}

  /// Spells tags as the games had them, and leaves moves and lists as they are.
  WriteValue writer_for(const ArrowSchema& column) const;

  void read(const Cells& cells, std::size_t first, std::size_t end,
            RecordBatch& batch) const override;
  std::optional<Syntax> syntax() const override { return Syntax{plain::Kind::kPacked}; }

 private:
  void add_game(plain::CellRow row, const plain::PackedRow& packed, Record& record,
                RecordBatch& batch) const;

  Metadata metadata_;
};

}  // namespace gridmate::formats
