#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>
#include "core/text/ascii.hpp"

namespace gridmate::formats {

/// Case does not count, but tags may differ in it alone, so an exact match comes first.
template <class Range, class NameOf = std::identity>
auto find_named(const Range& items, std::string_view name, NameOf name_of = {}) {
  const auto exact = std::ranges::find(items, name, name_of);
  if (exact != items.end()) return exact;
  return std::ranges::find_if(
      items, [name](std::string_view other) { return equal_ignoring_case(other, name); }, name_of);
}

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
