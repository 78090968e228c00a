#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gridmate::formats {

/// The values in the sample of a table that is written as text, column by column.
class FirstRows {
 public:
  /// Up to here, a cell that is missing keeps its place.
  static constexpr std::size_t kAlignedRows = 16;

  void add(std::size_t row, std::size_t column, std::string_view value) {
    if (column >= columns_.size()) columns_.resize(column + 1);
    if (row < kAlignedRows) columns_[column].resize(row);
    columns_[column].emplace_back(value);
  }

  std::vector<std::string> operator()(std::size_t column) const {
    return column < columns_.size() ? columns_[column] : std::vector<std::string>();
  }

 private:
  std::vector<std::vector<std::string>> columns_;
};

}  // namespace gridmate::formats
