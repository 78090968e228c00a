#pragma once

#include <optional>
#include "host/formats/input.hpp"
#include "host/perft/counter.hpp"
#include "host/perft/rows.hpp"

namespace gridmate::jobs {

// Many shallow trees, where reading and writing would take longer than counting.

/// Whether run_suite() can do this job.
bool is_shallow_suite(const PerftRequest& request);

/// Gives the rows of count_cases() to `writer`, but reads, counts and spells many chunks at once,
/// on the devices as far as they can.
PerftSummary run_suite(formats::Inputs& inputs, const formats::ReadOptions& reading,
                       const PerftRequest& request, const PerftRows& rows,
                       formats::TableWriter& writer, const JobContext& context);

struct PerftReport {
  PerftSummary summary;
  bool is_usable = true;  ///< else the output has not been kept
};

/// See LabelJob, whose members it shares.
class PerftJob {
 public:
  using Request = PerftRequest;
  using Report = PerftReport;

  explicit PerftJob(PerftRequest wanted) : request(std::move(wanted)) {}

  const formats::Schema& schema() { return rows().schema(); }
  bool saves_work(const Cluster& /*cluster*/) const { return !request.checkpoint.empty(); }
  std::optional<PerftReport> run(Cluster& cluster, const JobContext& context,
                                 formats::TableWriter* reader);
  void conclude(const PerftReport& report, const JobContext& context) const;

  PerftRequest request;

 private:
  const PerftRows& rows();

  std::optional<formats::Inputs> inputs_;
  std::optional<PerftRows> rows_;
};

/// Passes on only the first few warnings about records, and the first few failed checks.
JobContext telling_first_few(const JobContext& context);

}  // namespace gridmate::jobs
