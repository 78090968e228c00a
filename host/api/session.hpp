#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>
#include "core/engines/backend.hpp"
#include "host/api/job_files.hpp"
#include "host/bench/job.hpp"
#include "host/engine_check/check.hpp"
#include "host/label/job.hpp"
#include "host/perft/job.hpp"
#include "host/system/timings.hpp"

namespace gridmate::api {

struct UciRequest {
  BackendOptions backend;
};

struct DevicesRequest {
  formats::OutputOptions output;
  BackendOptions backend;
};

/// These fill in `request.saved`, by the marks in the table of options.
void note_saved_options(jobs::LabelRequest& request);
void note_saved_options(jobs::PerftRequest& request);

/// The options that a checkpoint has saved. Throws an Error if it is not one of perft.
jobs::PerftRequest perft_request_of(const store::Identity& checkpoint);

/// One process's part in one job. The command, the library and Python all run their jobs through
/// it.
class Session {
 public:
  /// Whose process it is. A library shares it, and leaves its settings alone.
  enum class Owner : std::uint8_t { kCommand, kLibrary };

  /// The memory of `context` is set from each request.
  Session(Owner owner, JobContext context);

  /// As those of Cluster. Each rank that has joined must leave.
  void join(const JobId& job_id) { cluster_.join(job_id, context_); }
  void abandon(int status) { cluster_.abandon(status); }
  [[nodiscard]] bool leave(const std::string& failure) { return cluster_.leave(failure); }
  bool leads() const { return cluster_.leads(); }

  /// Called before a job that saves its work, and so can be stopped without loss.
  std::function<void()> before_resumable = [] {};

  /// Opens the inputs of a LabelJob or a PerftJob before it runs, and gives its columns.
  template <class Job>
  const formats::Schema& open(Job& job) {
    with_resources(job.request.backend, nullptr, [&] { job.schema(); });
    return job.schema();
  }

  /// Runs a LabelJob or a PerftJob. On the lead, `show` sees a usable report before the job
  /// concludes. `reader`, if any, takes the rows in place of the request's output.
  template <class Job>
  void run(Job& job, const std::function<void(const typename Job::Report&)>& show,
           formats::TableWriter* reader = nullptr) {
    if (leads()) forbid_overwriting(files_of(job.request));
    note_saved_options(job.request);
    if (job.saves_work(cluster_)) before_resumable();
    with_resources(job.request.backend, &job.request.output, [&] {
      std::optional<system::Timings> timings;
      if (!job.request.timings.empty()) timings.emplace();
      const auto report = job.run(cluster_, context_, reader);
      if (!report) return;
      if (report->is_usable) show(*report);
      if (report->is_usable && timings) save(*timings, job.request.timings);
      job.conclude(*report, context_);
    });
  }

  /// Counts without making rows. The errors of cases are left to `flow`.
  void run(jobs::PerftRequest& request, const jobs::PerftFlow& flow);

  /// These give nothing if a check has failed.
  std::optional<jobs::MergeSummary> run(jobs::MergeRequest& request);
  std::optional<jobs::AuditSummary> run(jobs::AuditRequest& request);

  std::optional<jobs::bench::BenchReport> run(jobs::bench::BenchRequest& request);
  jobs::bench::BenchReport run(jobs::bench::CompareRequest& request);
  jobs::bench::BenchReport run(jobs::bench::ReportRequest& request);
  jobs::bench::Results run(jobs::bench::ReplayRequest& request);
  jobs::EngineCheckResult run(jobs::EngineCheckRequest& request);

  /// Lists the GPUs and the CPU, and says why if there is no GPU.
  void run(DevicesRequest& request);

  /// Gives `converse` an engine that stays open.
  void run(UciRequest& request, const std::function<void(PerftEngine&)>& converse);

 private:
  /// Does `work` within this rank's share of the threads and the memory.
  void with_resources(BackendOptions& backend, formats::OutputOptions* output,
                      const std::function<void()>& work);

  void save(const system::Timings& timings, const std::string& path) const;

  Owner owner_;
  JobContext context_;
  Cluster cluster_;
};

/// A line with the version, then one each for the commit, CUDA, the vectors and the modules.
std::string describe_build();

// Single positions, for a front end that holds a conversation.

/// Without a FEN, from the initial position. `moves` are in UCI notation. Throws BadArgument.
Position position_after(const std::optional<std::string>& fen, bool chess960,
                        const std::vector<std::string>& moves);

/// The name of each legal move, and its share of perft to `depth`.
std::vector<std::pair<std::string, Count>> divide(PerftEngine& perft, const Position& position,
                                                  int depth);

}  // namespace gridmate::api
