#pragma once

#include <functional>
#include <span>

#include "core/rows/labels.hpp"
#include "host/formats/table.hpp"
#include "host/perft/case.hpp"

namespace gridmate::jobs {

inline constexpr Statistics<std::string_view> kStatisticNames = {
    "nodes",  "captures",          "en_passant",    "castles",   "promotions",
    "checks", "discovered_checks", "double_checks", "checkmates"};

/// The columns of perft's output, and how to fill them.
class PerftRows {
 public:
  PerftRows(const PerftRequest& request, bool with_source);

  const formats::Schema& schema() const { return schema_; }

  /// What a device shows in each column, for a request that asks only for the nodes.
  std::vector<Subject> subjects() const;

  /// A row for each tree, and for each case that has none.
  formats::Table tabulate(std::span<const PerftCase> cases) const;

 private:
  struct Row {
    const PerftCase& item;
    const PerftTree* tree;

    bool counted() const { return tree != nullptr && tree->counts[kNodes] != kOverflow; }
    bool has_expected() const { return item.expected && (tree == nullptr || tree->move.empty()); }
  };

  template <class Present, class Append>
  void add_column(std::string_view name, Type type, Present present, Append append);

  formats::Schema schema_;
  std::vector<std::function<void(formats::Column&, const Row&)>> fillers_;
};

}  // namespace gridmate::jobs
