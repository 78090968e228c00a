#pragma once

#include <functional>
#include <span>

#include "core/rows/labels.hpp"
#include "host/formats/table.hpp"
#include "host/perft/case.hpp"

namespace gridmate::jobs {

inline constexpr std::string_view kPerftTagPrefix = "tag_";

/// The columns of perft's output, and how to fill them.
class PerftRows {
 public:
  PerftRows(const PerftRequest& request, bool with_source);

  const formats::Schema& schema() const { return schema_; }

  /// What a device shows in each column, for a request that asks only for the nodes.
  std::vector<Subject> subjects() const;

  /// A row for each tree, and for each case that has none.
  void append(std::span<const PerftCase> cases, formats::Table& table) const;

  formats::Table tabulate(std::span<const PerftCase> cases) const {
    formats::Table table(schema_);
    append(cases, table);
    return table;
  }

 private:
  struct Row;

  formats::Schema schema_;

  /// A shard's last column has none, as it is made of the others.
  std::vector<std::function<void(formats::Column&, const Row&)>> fillers_;
};

}  // namespace gridmate::jobs
