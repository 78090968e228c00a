#include "host/api/session.hpp"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <climits>

#include "host/cluster/cluster.hpp"
#include "host/cluster/sharing.hpp"
#include "host/cpu/threads.hpp"
#include "host/system/limits.hpp"
#include "host/system/output_file.hpp"
#include "include/gridmate/gridmate.hpp"

namespace gridmate::api {

namespace {

/// What a thread holds beside its work, mostly in its allocator's arena.
constexpr std::size_t kThreadBytes = std::size_t{4} << 20;

}  // namespace

Session::Session(Owner owner, JobContext context) : owner_(owner), context_(std::move(context)) {}

void Session::with_resources(BackendOptions& backend, formats::OutputOptions* output,
                             const std::function<void()>& work) {
  if (backend.has_unused_devices() && leads()) {
    context_.warn(OptionName{"devices"} + " has no effect, as this " + OptionName{"backend"} +
                  " uses no GPU");
  }
  if (output != nullptr && has_false_terminal() && !output->to_file() && !output->format)
    output->format = formats::Format::kCsv;

  const bool chosen = backend.threads != 0;
  take_share(cluster_, backend);
  context_.memory = host_memory_budget(backend);
  const auto available = static_cast<int>(cpu::thread_count());
  int threads = backend.threads != 0 ? backend.threads : available;
  if (!chosen) {
    const auto affordable =
        static_cast<int>(std::clamp<std::size_t>(context_.memory / kThreadBytes, 2, INT_MAX));
    threads = std::min({threads, system::limits().cores, affordable});
  }

  // Only this lets oneTBB have more threads than cores. Asked for more, it would print a warning.
  std::optional<tbb::global_control> limit;
  if (owner_ == Owner::kCommand)
    limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(limit ? threads : std::min(threads, available)).execute(work);
}

void Session::save(const system::Timings& timings, const std::string& path) const {
  const std::vector<system::StepTime> steps = timings.steps();
  context_.tell(Severity::kStatus, limit_text(steps, timings.wall_seconds(), cpu::thread_count()));
  system::OutputFile file(path);
  file.write(to_json(steps));
  file.finish();
}

void Session::run(jobs::PerftRequest& request, const jobs::PerftFlow& flow) {
  note_saved_options(request);
  with_resources(request.backend, nullptr, [&] {
    JobContext context = context_;
    context.on_diagnostic = [this](Severity severity, const Diagnostic& found) {
      if (severity != Severity::kWarning || found.code.empty())
        context_.on_diagnostic(severity, found);
    };
    count_cases(flow, request, cluster_, context);
  });
}

std::optional<jobs::MergeSummary> Session::run(jobs::MergeRequest& request) {
  forbid_overwriting(files_of(request));
  std::optional<jobs::MergeSummary> summary;
  BackendOptions defaults;
  with_resources(defaults, &request.output, [&] { summary = merge_shards(request, context_); });
  return summary;
}

std::optional<jobs::AuditSummary> Session::run(jobs::AuditRequest& request) {
  std::optional<jobs::AuditSummary> summary;
  with_resources(request.backend, nullptr,
                 [&] { summary = audit(request, perft_request_of, context_); });
  return summary;
}

std::optional<jobs::bench::BenchReport> Session::run(jobs::bench::BenchRequest& request) {
  if (leads()) forbid_overwriting(files_of(request));
  std::optional<jobs::bench::BenchReport> report;
  with_resources(request.backend, &request.to.table,
                 [&] { report = run_bench(request, version(), cluster_, context_); });
  return report;
}

jobs::bench::BenchReport Session::run(jobs::bench::CompareRequest& request) {
  forbid_overwriting(files_of(request));
  jobs::bench::BenchReport report;
  BackendOptions defaults;
  with_resources(defaults, &request.to.table, [&] { report = compare_runs(request, context_); });
  return report;
}

jobs::bench::BenchReport Session::run(jobs::bench::ReportRequest& request) {
  forbid_overwriting(files_of(request));
  jobs::bench::BenchReport report;
  BackendOptions defaults;
  with_resources(defaults, &request.to.table, [&] { report = report_run(request, context_); });
  return report;
}

jobs::bench::Results Session::run(jobs::bench::ReplayRequest& request) {
  const jobs::bench::DeviceResult culprit = prepare_replay_of(request);
  jobs::bench::Results results;
  with_resources(request.backend, nullptr,
                 [&] { results = replay_mistake(request, culprit, context_); });
  return results;
}

jobs::EngineCheckResult Session::run(jobs::EngineCheckRequest& request) {
  forbid_overwriting(files_of(request));
  jobs::EngineCheckResult result;
  with_resources(request.backend, &request.output,
                 [&] { result = check_engine(request, context_); });
  return result;
}

void Session::run(UciRequest& request, const std::function<void(PerftEngine&)>& converse) {
  with_resources(request.backend, nullptr, [&] {
    converse(*open_backend(request.backend, context_, false)->perft_engine());
  });
}

}  // namespace gridmate::api
