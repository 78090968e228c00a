#pragma once

// Many shallow trees, where reading and writing would take longer than counting.

#include "host/formats/input.hpp"
#include "host/formats/table_writer.hpp"
#include "host/jobs/perft/job.hpp"

namespace gridmate::jobs {

/// Whether run_suite() can do this job.
bool is_shallow_suite(const PerftRequest& request, const PerftSetting& setting,
                      const BackendOptions& backend);

struct SuiteListener {
  MessageSink on_warning;
  MessageSink on_mismatch;
  MessageSink on_trouble;  ///< with a device
  std::function<void(const PerftSummary&)> on_progress;
};

/// Gives the rows that run_perft_job() would to `writer`, but reads, counts and spells many chunks
/// at once, on the devices as far as they can. The listener hears from one thread at a time.
PerftSummary run_suite(formats::Inputs& inputs, const formats::ReadOptions& reading,
                       const PerftRequest& request, const PerftRows& rows,
                       const BackendOptions& backend, formats::TableWriter& writer,
                       const SuiteListener& listener);

}  // namespace gridmate::jobs
