#include "host/perft/sorted_rows.hpp"

#include <algorithm>

#include "host/cluster/wire.hpp"

namespace gridmate::jobs {
namespace {

using PlacedCells = std::pair<Place, std::vector<std::string>>;

}  // namespace

void SortedRows::add(Key key, const formats::TableRow& row) {
  if (headers_.empty() || !std::ranges::equal(headers_.back(), row.names))
    headers_.emplace_back(row.names.begin(), row.names.end());
  const Bytes packed = pack(PlacedCells(row.place, {row.cells.begin(), row.cells.end()}));
  entries_.push_back({key, bytes_.size(), static_cast<std::uint32_t>(packed.size()),
                      static_cast<std::uint32_t>(headers_.size() - 1)});
  bytes_.append(packed);
}

void SortedRows::sort() {
  std::ranges::sort(entries_, {},
                    [](const Entry& entry) { return std::pair(entry.key, entry.offset); });
}

SortedRows::Kept SortedRows::at(std::size_t number) const {
  const Entry& entry = entries_[number];
  const std::vector<char> packed = bytes_.read(entry.offset, entry.offset + entry.size);
  auto [place, cells] = unpack<PlacedCells>({packed.begin(), packed.end()});
  return {std::move(place), &headers_[entry.header], std::move(cells)};
}

}  // namespace gridmate::jobs
