#pragma once

#include "host/formats/table_writer.hpp"
#include "host/perft/tasks/subtree_table.hpp"

namespace gridmate::jobs {

/// Writes the list of subtrees that a request asks for.
class SubtreeList {
 public:
  SubtreeList(const PerftRequest& request, bool with_source);

  /// A row for each subtree. The split must be itemised, and its tallies come in order.
  void add(const Split& split, const Tally& tally);
  void finish();

 private:
  void hold_row(const Split& split, const Split::Run& run, const Tally& tally);
  void write_held(bool is_end);

  const PerftRequest& request_;
  bool with_source_;
  formats::Schema schema_;
  std::unique_ptr<formats::TableWriter> writer_;
  formats::Table held_;  ///< the latest rows, until it is known whether the list ends with them
  std::int64_t trees_ = 0;
  std::int64_t rows_ = 0;
};

}  // namespace gridmate::jobs
