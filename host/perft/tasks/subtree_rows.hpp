#pragma once

#include "host/formats/table.hpp"
#include "host/perft/tasks/ledger.hpp"

namespace gridmate::jobs {

/// The columns of a list of subtrees, and how to fill them.
class SubtreeRows {
 public:
  SubtreeRows(const PerftRequest& request, bool with_source);

  const formats::Schema& schema() const { return schema_; }

  /// A row for each subtree. The split must be itemised.
  formats::Table tabulate(const Split& split, const Tally& tally) const;

 private:
  formats::Schema schema_;
  std::size_t figures_;
  bool with_source_;
  bool with_move_;
};

}  // namespace gridmate::jobs
