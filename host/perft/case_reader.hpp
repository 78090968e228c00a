#pragma once

#include <functional>
#include <set>

#include "host/formats/records/position_reader.hpp"
#include "host/perft/case.hpp"
#include "host/system/job_context.hpp"

namespace gridmate::jobs {

/// Gives the next position to count, or nothing at the end.
using RecordSource = std::function<std::optional<formats::PositionRecord>()>;

/// The cells in which a table may state counts, for ReadOptions::cells.
std::vector<std::string> cells_with_counts();

/// One, or under `divide` one for each move.
std::vector<PerftTree> trees_of(const Position& position, int depth, const PerftRequest& request);

/// Turns records into the cases that a request asks of them.
class CaseReader {
 public:
  CaseReader(RecordSource records, const PerftRequest& request, const JobContext& context)
      : records_(std::move(records)), request_(request), context_(context) {}

  /// Enough cases to keep a GPU busy. None at the end. If the
  /// input breaks off, the cases before that come first, and the next call throws.
  std::vector<PerftCase> next_batch();

  /// Whether no batch follows the one that was given last.
  bool at_end() const { return at_end_ && batch_.empty(); }

  std::uint64_t records_read() const { return records_read_; }

  /// The records that gave no case, because they state no count at a depth that was asked for.
  std::uint64_t idle_records() const { return idle_records_; }

 private:
  void read_until(std::size_t rows);
  void add_record(const formats::PositionRecord& record);
  void add_case(PerftCase item);

  RecordSource records_;
  const PerftRequest& request_;
  const JobContext& context_;
  std::set<std::string, std::less<>> sources_;  ///< the names that cases point to
  std::exception_ptr failure_;
  std::vector<PerftCase> batch_;
  std::size_t batch_trees_ = 0;
  bool at_end_ = false;
  std::uint64_t records_read_ = 0;
  std::uint64_t idle_records_ = 0;
};

}  // namespace gridmate::jobs
