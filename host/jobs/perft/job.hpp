#pragma once

#include "host/formats/table.hpp"
#include "host/jobs/backends.hpp"
#include "host/jobs/cluster/cluster.hpp"
#include "host/jobs/cluster/shard.hpp"
#include "host/jobs/perft/case_reader.hpp"
#include "host/jobs/perft/rows.hpp"
#include "host/jobs/perft/subtree_rows.hpp"
#include "host/jobs/perft/verifier.hpp"

namespace gridmate::jobs {

/// Where a perft job sends what it finds, on the thread that runs it. It prints nothing itself.
struct PerftListener {
  std::function<void(const formats::Table&)> on_rows;
  MessageSink on_warning;  ///< about a record that was repaired, or could not be counted
  MessageSink on_mismatch;

  /// Before each batch of cases, with whether it is the last. Shares of progress are of the batch.
  std::function<void(bool)> on_batch;
  PerftProgress on_progress;
};

/// How a job is shared and kept. By default one process does all of it, and saves nothing.
struct PerftSetting {
  Cluster* cluster = nullptr;
  Shard shard;
  std::string checkpoint;  ///< a folder
  const SubtreeRows* subtree_rows = nullptr;
  std::function<void(const formats::Table&)> on_subtrees;
  MessageSink on_resume;
  MessageSink on_trouble;  ///< with a device or the checkpoint; by default a warning as others
};

struct PerftSummary {
  std::string backend;
  std::uint64_t counted = 0;  ///< cases
  std::uint64_t errors = 0;
  std::uint64_t matches = 0;
  std::uint64_t mismatches = 0;
  std::uint64_t idle_records = 0;  ///< see CaseReader
  Count nodes = 0;
  Verified verified;
  Count resumed_nodes = 0;          ///< of `nodes`, those from the checkpoint
  std::uint64_t foreign_cases = 0;  ///< left to other shards
  bool streamed = false;            ///< whether text went to a device
  std::uint64_t declined = 0;       ///< then, the records that the host had to read
};

/// Adds a case that has been counted to the summary, and tells what is wrong with it.
void judge(PerftCase& item, PerftSummary& summary, const PerftListener& listener);

/// Runs on all chosen devices, and on the ranks that call serve_perft_job().
PerftSummary run_perft_job(RecordSource records, const PerftRequest& request, const PerftRows& rows,
                           const BackendOptions& backend_options, const PerftListener& listener,
                           const PerftSetting& setting = {});

/// For each rank but the lead.
void serve_perft_job(Cluster& cluster, const PerftRequest& request,
                     const BackendOptions& backend_options);

}  // namespace gridmate::jobs
