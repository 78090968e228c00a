#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/perft/count.hpp"
#include "host/cluster/devices.hpp"
#include "host/formats/input.hpp"
#include "host/formats/table_writer.hpp"
#include "host/perft/counter.hpp"
#include "host/perft/rows.hpp"
#include "host/system/job_context.hpp"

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

// The jobs that read results back. host/api/options.cpp says what each option means.

struct MergeRequest {
  std::vector<std::string> inputs;
  formats::OutputOptions output;
};

struct MergeSummary {
  std::uint64_t shards = 0;
  std::uint64_t rows = 0;
  std::map<int, Count> nodes_by_depth;
};

/// Writes the rows that the job has without shards. If the shards are not a whole set, it tells of
/// failed checks, and writes and gives nothing.
std::optional<MergeSummary> merge_shards(const MergeRequest& request, const JobContext& context);

struct AuditRequest {
  std::string input;
  double sample = 1;
  BackendOptions backend;
};

struct AuditSummary {
  std::uint64_t entries = 0;  ///< rows of a list, or tasks of a checkpoint
  std::uint64_t recounted = 0;
  std::string backend;  ///< empty if nothing was counted
  Count nodes = 0;      ///< that the entries add up to

  std::uint64_t cases = 0;
  std::string first_case;   ///< as in "perft 6 of FEN"; empty if the input does not say
  std::string share;        ///< as in "3 of 16", for the work of a shard
  bool knows_whole = true;  ///< else nothing shows what is missing or doubled
};

/// Gives the options that a checkpoint has saved.
using RequestOf = PerftRequest (*)(const store::Identity& checkpoint);

/// Counts a list of subtrees or a checkpoint again. Gives nothing if it has told of a failed check.
std::optional<AuditSummary> audit(const AuditRequest& request, RequestOf request_of,
                                  const JobContext& context);

}  // namespace gridmate::jobs
