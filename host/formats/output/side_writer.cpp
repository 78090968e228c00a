// A file for each side of a split.

#include <algorithm>
#include <filesystem>

#include "host/formats/output/writers.hpp"

namespace gridmate::formats {
namespace {

class SideWriter final : public TableWriter {
 public:
  SideWriter(const OutputOptions& options, const Schema& schema, std::vector<std::string> sides)
      : schema_(schema.begin(), schema.end() - 1), sides_(std::move(sides)) {
    std::error_code reported_later;
    if (options.names_folder()) std::filesystem::create_directories(options.path, reported_later);
    for (const std::string& side : sides_) {
      OutputOptions own = options;
      own.path = path_of_side(options, side);
      own.memory /= sides_.size();
      writers_.push_back(open_table_writer(own, schema_));
    }
  }

  EncodedRows encode(const Table& table) const override {
    std::vector<Table> tables(sides_.size(), Table(schema_));
    const std::vector<ColumnView> columns = table.views();
    for (std::size_t row = 0; row < table.row_count(); ++row) {
      const Column& side = table[schema_.size()];
      const auto found =
          side.is_null(row) ? sides_.begin() : std::ranges::find(sides_, side.text_at(row));
      tables.at(found - sides_.begin()).append_rows(columns, row, row + 1);
    }
    EncodedRows rows;
    for (std::size_t side = 0; side < sides_.size(); ++side)
      rows.sides.push_back(writers_[side]->encode(tables[side]));
    return rows;
  }

  void write(EncodedRows rows) override {
    for (std::size_t side = 0; side < rows.sides.size(); ++side)
      writers_[side]->write(std::move(rows.sides[side]));
  }

  void finish() override {
    for (const auto& writer : writers_) writer->finish();
  }

 private:
  Schema schema_;
  std::vector<std::string> sides_;
  std::vector<std::unique_ptr<TableWriter>> writers_;
};

}  // namespace

std::unique_ptr<TableWriter> open_side_writer(const OutputOptions& options, const Schema& schema,
                                              std::vector<std::string> sides) {
  return std::make_unique<SideWriter>(options, schema, std::move(sides));
}

}  // namespace gridmate::formats
