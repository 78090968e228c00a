#pragma once

// Packed games as one more kind of table.

#include "host/formats/arrow/values.hpp"
#include "host/formats/tables/table_format.hpp"

namespace gridmate::formats {

class PackedFormat final : public TableFormat {
 public:
  using TableFormat::TableFormat;

  /// Nothing for another table. Throws for a later version, or if a column is missing. A table that
  /// another program has written again has lost its metadata, and is known by its columns.
  static std::unique_ptr<PackedFormat> recognise(const Metadata& metadata,
                                                 std::span<const std::string> names,
                                                 const ReadOptions& options);

  /// Spells tags as the games had them, and leaves moves and lists as they are.
  static WriteValue writer_for(const Metadata& metadata, const ArrowSchema& column);

  std::optional<Syntax> syntax() const override { return Syntax{plain::Kind::kPacked}; }

 private:
  void add_record(plain::CellRow row, std::uint32_t line, RecordBatch& batch) const override;
};

}  // namespace gridmate::formats
