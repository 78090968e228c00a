#pragma once

#include <optional>

#include "host/formats/input.hpp"
#include "host/perft/counter.hpp"
#include "host/perft/rows.hpp"

namespace gridmate::jobs {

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
