#pragma once

#include <utility>
#include <vector>

#include "host/formats/tables/table_rows.hpp"
#include "host/system/spill_array.hpp"

namespace gridmate::jobs {

/// Rows of tables, to be read in the order of their keys. Past `memory`, only the keys stay in it.
class SortedRows {
 public:
  using Key = std::pair<std::uint64_t, std::uint64_t>;

  /// A row, with what its views point to.
  struct Kept {
    Place place;
    const std::vector<std::string>* names = nullptr;
    std::vector<std::string> cells;

    formats::TableRow row() const { return {place, *names, cells}; }
  };

  explicit SortedRows(std::size_t memory) : bytes_(memory) {}

  void add(Key key, const formats::TableRow& row);

  /// Call it after the last add(). Rows with equal keys keep their order.
  void sort();

  std::size_t size() const { return entries_.size(); }
  Key key(std::size_t number) const { return entries_[number].key; }
  Kept at(std::size_t number) const;

 private:
  struct Entry {
    Key key;
    std::size_t offset = 0;
    std::uint32_t size = 0;
    std::uint32_t header = 0;
  };

  std::vector<std::vector<std::string>> headers_;
  std::vector<Entry> entries_;
  system::SpillArray<char> bytes_;
};

}  // namespace gridmate::jobs
