#include "host/cli/label_command.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "host/cli/label_report.hpp"
#include "host/cli/messages.hpp"
#include "host/cli/progress.hpp"
#include "host/jobs/label/job_size.hpp"
#include "host/jobs/label/parts/folder_job.hpp"
#include "host/jobs/label/parts/part_files.hpp"
#include "host/jobs/stream/gpu_pool.hpp"

namespace gridmate::cli {
namespace {

std::vector<jobs::Device> devices_for(const LabelCommandOptions& options,
                                      const SharedOptions& shared) {
  return jobs::choose_devices(
      shared.backend, jobs::worth_a_gpu(jobs::likely_text_bytes(options.inputs), options.job));
}

jobs::LabelOptions job_options(const LabelCommandOptions& options, const SharedOptions& shared) {
  jobs::LabelOptions job = options.job;
  job.chess960 = shared.chess960;
  job.verify = shared.verify;
  job.memory = jobs::host_memory_budget(shared.backend);
  return job;
}

bool writes_to_folder(const SharedOptions& shared) {
  if (!shared.output.to_file()) return false;
  const std::string& path = shared.output.path;
  std::error_code reported_later;
  const auto status = std::filesystem::status(path, reported_later);
  if (path.ends_with('/') || is_directory(status)) return true;
  return (shared.sharded || jobs::under_mpi()) && !exists(status) &&
         !jobs::has_output_extension(path);
}

jobs::OnAdvance shown_by(Progress& progress) {
  return [&progress, records = 0.0](double share, double more) mutable {
    progress.update(share, records += more, "records");
  };
}

void note_parts(LabelReport& report, std::size_t parts, std::size_t all_parts) {
  report.has_all_input = parts == all_parts;
  if (report.has_all_input) return;
  report.summary.notes.push_back(
      fmt::format("this shard has {} of {}{}", parts, counted(all_parts, "part"),
                  parts == 0 ? "; a lower --part-size may make more" : ""));
}

void finish(formats::TableWriter& writer, const LabelReport& report, const SharedOptions& shared) {
  // A run that failed must not replace a file.
  if (report.is_usable() || !shared.output.to_file()) writer.finish();
}

LabelReport label_all(const LabelCommandOptions& options, const SharedOptions& shared) {
  formats::Inputs inputs(options.inputs);
  inputs.forbid_overwriting(shared.output.path);
  jobs::LabelJob job(inputs, job_options(options, shared));
  jobs::GpuPool pool(devices_for(options, shared), print_warning);
  const auto writer = formats::open_table_writer(shared.output, job.schema());

  Progress progress(shared.quiet);
  const auto show = [&](const jobs::LabelSummary& so_far) {
    progress.update(inputs.share_read(), static_cast<double>(so_far.records()),
                    noun_for(so_far) + "s");
  };
  LabelReport report{job.run(pool, *writer, show), progress.elapsed_seconds(), pool.description()};
  report.summary.skipped = inputs.skipped();
  finish(*writer, report, shared);
  return report;
}

LabelReport label_shard(const LabelCommandOptions& options, const SharedOptions& shared) {
  const jobs::PartPlan plan =
      jobs::plan_parts(options.inputs, options.part_size, shared.output.path);
  const jobs::PartRange range = plan.share_of(shared.shard);
  jobs::LabelJob job(job_options(options, shared), plan.several_sources);
  jobs::GpuPool pool(devices_for(options, shared), print_warning);
  const auto writer = formats::open_table_writer(shared.output, job.schema());

  Progress progress(shared.quiet);
  LabelReport report{jobs::label_parts(job, plan, range, pool, *writer, shown_by(progress)),
                     progress.elapsed_seconds(), pool.description()};
  note_parts(report, range.size(), plan.parts.size());
  finish(*writer, report, shared);
  return report;
}

/// Only the lead has a report.
std::optional<LabelReport> label_folder(const LabelCommandOptions& options,
                                        const SharedOptions& shared) {
  Progress progress(shared.quiet || !shared.cluster->leads());
  const auto note = [&](const std::string& line) {
    if (!shared.quiet) print_line(line);
  };
  std::optional<jobs::FolderOutcome> outcome = jobs::label_into_folder(
      {options.inputs, job_options(options, shared), shared.output, options.part_size,
       shared.shard},
      devices_for(options, shared), *shared.cluster, {print_warning, note, shown_by(progress)});
  if (!outcome) return std::nullopt;
  LabelReport report{std::move(outcome->summary), progress.elapsed_seconds(), outcome->backend,
                     outcome->resumed_records};
  note_parts(report, outcome->parts, outcome->all_parts);
  if (report.has_all_input) {
    report.summary.notes.push_back("the rows are in " + counted(outcome->parts, "part") + " in " +
                                   shared.output.path);
  }
  return report;
}

std::optional<LabelReport> label(const LabelCommandOptions& options, const SharedOptions& shared) {
  // The lead alone looks at the output, which other ranks might see before or after it is made.
  const bool folder = !shared.cluster->leads() || writes_to_folder(shared);
  if (options.job.unique && (folder || shared.sharded || shared.cluster->size() > 1)) {
    throw Error("--unique compares all positions, so it needs one process and one output file");
  }
  if (folder) return label_folder(options, shared);
  if (shared.cluster->size() > 1) {
    throw Error(
        "several ranks cannot share one output: name a folder for their parts, as in -o labels/");
  }
  if (shared.sharded) return label_shard(options, shared);
  if (options.part_size != 0)
    throw Error("--part-size needs --shard, or a folder as in -o labels/");
  return label_all(options, shared);
}

}  // namespace

ExitStatus run_label(const LabelCommandOptions& options, const SharedOptions& shared) {
  const std::optional<LabelReport> report = label(options, shared);
  return report ? conclude(*report, options.strict, shared.quiet) : ExitStatus::kDone;
}

}  // namespace gridmate::cli
