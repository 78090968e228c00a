#pragma once

#include "host/formats/table.hpp"
#include "host/jobs/backends.hpp"
#include "host/jobs/perft/case_reader.hpp"
#include "host/jobs/perft/rows.hpp"
#include "host/jobs/perft/verifier.hpp"

namespace gridmate::jobs {

/// Where a perft job sends what it finds. It prints nothing itself.
struct PerftListener {
  std::function<void(const formats::Table&)> on_rows;
  MessageSink on_warning;  ///< about a record that was repaired, or could not be counted
  MessageSink on_mismatch;

  /// Before each batch of cases, with whether it is the last. Shares of progress are of the batch.
  std::function<void(bool)> on_batch;
  PerftProgress on_progress;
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
};

PerftSummary run_perft_job(RecordSource records, const PerftRequest& request, const PerftRows& rows,
                           const BackendOptions& backend_options, const PerftListener& listener);

}  // namespace gridmate::jobs
