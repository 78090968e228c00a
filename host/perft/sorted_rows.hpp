#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "host/cluster/wire.hpp"
#include "host/formats/tables/table_rows.hpp"
#include "host/system/spill_array.hpp"

namespace gridmate::jobs {

/// For the numbers of rows and shards, which start at 1. It is 0 if the cell has none.
inline std::uint64_t number_in(const formats::TableRow& row, std::string_view column) {
  const Count number = formats::parse_count_cell(row[column]).value_or(0);
  return number < UINT64_MAX ? number : 0;
}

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

  void add(Key key, const formats::TableRow& row) {
    if (headers_.empty() || !std::ranges::equal(headers_.back(), row.names))
      headers_.emplace_back(row.names.begin(), row.names.end());
    const Bytes packed = pack(PlacedCells(row.place, {row.cells.begin(), row.cells.end()}));
    entries_.push_back({key, bytes_.size(), static_cast<std::uint32_t>(packed.size()),
                        static_cast<std::uint32_t>(headers_.size() - 1)});
    bytes_.append(packed);
  }

  /// Call it after the last add(). Rows with equal keys keep their order.
  void sort() {
    std::ranges::sort(entries_, {},
                      [](const Entry& entry) { return std::pair(entry.key, entry.offset); });
  }

  std::size_t size() const { return entries_.size(); }
  Key key(std::size_t number) const { return entries_[number].key; }

  Kept at(std::size_t number) const {
    const Entry& entry = entries_[number];
    const std::vector<char> packed = bytes_.read(entry.offset, entry.offset + entry.size);
    auto [place, cells] = unpack<PlacedCells>({packed.begin(), packed.end()});
    return {std::move(place), &headers_[entry.header], std::move(cells)};
  }

 private:
  using PlacedCells = std::pair<Place, std::vector<std::string>>;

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
