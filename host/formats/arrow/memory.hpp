#pragma once

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "host/formats/arrow/values.hpp"

namespace gridmate::formats {

/// Arrays that something else has made, each of which is a group. Unless they are structs, they are
/// one column of moves.
class MemoryTable final : public ArrowTable {
 public:
  explicit MemoryTable(Owned<ArrowSchema> type) : type_(std::move(type)) { column_.name = "moves"; }
  MemoryTable(const MemoryTable&) = delete;
  MemoryTable& operator=(const MemoryTable&) = delete;

  bool is_one_column() const { return std::string_view(type_.format) != "+s"; }

  void add(Owned<ArrowArray> rows) {
    batches_.push_back(std::make_shared<Owned<ArrowArray>>(std::move(rows)));
  }

  const ArrowSchema& schema() const override {
    if (is_one_column()) return around_column_;
    return type_;
  }
  std::size_t group_count() const override { return batches_.size(); }

  ArrowBlock block(std::size_t group, std::span<const int> columns) const {
    const std::shared_ptr<const ArrowArray>& rows = batches_[group];
    if (is_one_column()) return {rows, {rows.get()}, {&column_}, 0, rows->length};
    return block_of(rows, *rows, type_, columns);
  }

  std::vector<ColumnStream> read(GroupRange groups,
                                 const std::vector<int>& columns) const override {
    return {[this, groups, columns, rest = ArrowBlock()]() mutable -> std::optional<ArrowPiece> {
      while (rest.size == 0) {
        if (groups.first == groups.end) return std::nullopt;
        rest = block(groups.first++, columns);
      }
      ArrowBlock rows = rest;
      rows.size = std::min(rest.size, kPieceRows);
      rest.first += rows.size;
      rest.size -= rows.size;
      return ArrowPiece{0, [rows] { return rows; }};
    }};
  }

  std::uint64_t row_count() const override {
    std::uint64_t rows = 0;
    for (const auto& batch : batches_) rows += batch->length;
    return rows;
  }

 private:
  static constexpr std::int64_t kPieceRows = 1 << 16;

  Owned<ArrowSchema> type_;
  ArrowSchema column_ = type_;
  ArrowSchema* children_ = &column_;
  ArrowSchema around_column_{.format = "+s", .n_children = 1, .children = &children_};
  std::vector<std::shared_ptr<const ArrowArray>> batches_;
};

}  // namespace gridmate::formats
