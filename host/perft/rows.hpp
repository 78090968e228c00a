#pragma once

#include <functional>
#include <span>

#include "core/rows/labels.hpp"
#include "host/formats/table.hpp"
#include "host/perft/figures.hpp"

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
  formats::Table tabulate(std::span<const PerftCase> cases) const;

 private:
  struct Row {
    const PerftCase& item;
    const PerftTree* tree;
    std::size_t number = 0;  ///< among the rows of its case

    bool counted() const { return tree != nullptr && tree->counts[kNodes] != kOverflow; }
    bool has_expected() const { return item.expected && (tree == nullptr || tree->move.empty()); }
  };

  template <class Present, class Append>
  void add_column(std::string_view name, Type type, Present present, Append append);
  void add_shard_columns(Shard shard);

  formats::Schema schema_;
  std::vector<std::function<void(formats::Column&, const Row&)>> fillers_;
  bool is_checked_ = false;  ///< the last column then has no filler, and is made of the others
};

}  // namespace gridmate::jobs
