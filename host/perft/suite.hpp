// Many shallow trees, where reading and writing would take longer than counting.
#pragma once

#include "host/formats/input.hpp"
#include "host/perft/counter.hpp"
#include "host/perft/rows.hpp"

namespace gridmate::jobs {

/// Whether run_suite() can do this job.
bool is_shallow_suite(const PerftRequest& request);

/// Gives the rows of count_cases() to `writer`, but reads, counts and spells many chunks at once,
/// on the devices as far as they can.
PerftSummary run_suite(formats::Inputs& inputs, const formats::ReadOptions& reading,
                       const PerftRequest& request, const PerftRows& rows,
                       formats::TableWriter& writer, const JobContext& context);

}  // namespace gridmate::jobs
