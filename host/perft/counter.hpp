#pragma once

#include <map>

#include "host/cluster/cluster.hpp"
#include "host/perft/case_reader.hpp"
#include "host/perft/tasks/subtree_table.hpp"
#include "host/perft/verifier.hpp"

namespace gridmate::jobs {

/// What the rows of one case add up to under `divide`.
struct DivideTotal {
  Place place;
  int depth = 0;
  Count nodes = 0;
};

struct PerftSummary {
  std::string backend;
  std::uint64_t counted = 0;  ///< cases
  std::uint64_t errors = 0;
  std::uint64_t rows = 0;
  std::uint64_t matches = 0;
  std::uint64_t mismatches = 0;
  std::uint64_t idle_records = 0;  ///< see CaseReader
  Count nodes = 0;
  Verified verified;
  Count resumed_nodes = 0;  ///< of `nodes`, those from the checkpoint, taken on trust
  std::uint64_t resumed_entries = 0;
  std::uint64_t foreign_cases = 0;         ///< left to other shards
  bool streamed = false;                   ///< whether text went to a device
  std::uint64_t declined = 0;              ///< then, the records that the host had to read
  bool is_share = false;                   ///< whether other shards have a part of each count
  std::vector<DivideTotal> divide_totals;  ///< of the first few cases
  std::map<int, Count> sums_of_starts;     ///< by depth, under `chess960_starts`

  /// Whether it has counted any of the nodes, or where there are none, any tree.
  bool reference_has_checked() const {
    return nodes > 0 ? verified.nodes > 0 : verified.trees + verified.subtrees > 0;
  }
};

/// Where positions come from and counts go, in order, on the thread that runs the job.
struct PerftFlow {
  RecordSource records;
  std::function<void(std::span<const PerftCase>)> on_cases;
  std::function<void(const Split&, const Tally&)> on_subtrees{};  ///< if the request lists them
  std::function<std::optional<double>()> share_read = [] { return std::nullopt; };
  std::function<void(const PerftCase&)> before_judging{};  ///< and so before its messages
};

/// Runs on all chosen devices, and on the ranks that call serve_perft().
PerftSummary count_cases(const PerftFlow& flow, const PerftRequest& request, Cluster& cluster,
                         const JobContext& context);

/// For each rank but the lead.
void serve_perft(const PerftRequest& request, Cluster& cluster, const JobContext& context);

}  // namespace gridmate::jobs
