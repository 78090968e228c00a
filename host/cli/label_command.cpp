#include "host/cli/label_command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "host/cli/messages.hpp"
#include "host/cli/progress.hpp"
#include "host/jobs/label/gpu_pool.hpp"
#include "host/jobs/label/job.hpp"

namespace gridmate::cli {
namespace {

/// The CPU is done with less than this before a GPU has started.
constexpr std::uintmax_t kBytesWorthAGpu = std::uintmax_t{256} << 20;

/// Pipes and folders are taken to be large.
bool worth_a_gpu(const std::vector<std::string>& inputs) {
  std::uintmax_t bytes = 0;
  for (const std::string& input : inputs) {
    std::error_code no_size;
    bytes += std::filesystem::file_size(input, no_size);
    if (no_size) return true;
  }
  return bytes >= kBytesWorthAGpu;
}

std::string noun_for(const jobs::LabelSummary& summary) {
  return summary.games == 0 ? "position" : summary.positions == 0 ? "game" : "record";
}

std::string number(std::uint64_t count) { return with_commas(std::to_string(count)); }

void print_outcomes(const jobs::LabelSummary& summary) {
  constexpr int kBarWidth = 24;
  const std::size_t digits = number(summary.records()).size();
  const auto print = [&](std::string_view name, std::uint64_t count) {
    if (count == 0) return;
    const double share = static_cast<double>(count) / static_cast<double>(summary.records());
    print_line(fmt::format("  {:<21} {} {:>{}} {:5.1f}%", name, bar(share, kBarWidth),
                           number(count), digits, 100 * share));
  };
  for (std::size_t outcome = 0; outcome < summary.outcomes.size(); ++outcome) {
    print(jobs::name_of(static_cast<Outcome>(outcome)), summary.outcomes[outcome]);
  }
  print("error", summary.bad_records);
}

void print_summary(const jobs::LabelSummary& summary, double seconds, const Backend& backend) {
  const std::string noun = noun_for(summary);
  std::string line = counted(summary.records(), noun);
  if (summary.games > 0) line += fmt::format(", {} plies", number(summary.plies));
  if (summary.rows != summary.records()) line += ", " + counted(summary.rows, "row");
  print_line(fmt::format("{} in {} ({} {}s/s) on {}", line, duration_text(seconds),
                         abbreviated(static_cast<double>(summary.records()) / seconds), noun,
                         backend.description()));
  print_outcomes(summary);
  const jobs::Verification& verification = summary.verification;
  if (verification.checked > 0 && verification.mismatches == 0) {
    print_line("the reference agrees on " + counted(verification.checked, noun));
  }
}

/// One line for each kind: its first case, and how many more there are.
void print_problems(const jobs::Problems& problems, void (*print)(std::string_view)) {
  for (const auto& [code, problem] : problems) {
    print(problem.count == 1
              ? problem.first
              : fmt::format("{} [and {} more like it]", problem.first, number(problem.count - 1)));
  }
}

void print_skipped(const std::vector<std::string>& files) {
  if (files.empty()) return;
  print_line(files.size() == 1 ? "skipped " + files.front()
                               : fmt::format("skipped {} and {}", files.front(),
                                             counted(files.size() - 1, "other file")));
}

}  // namespace

ExitStatus run_label(const LabelCommandOptions& options, const SharedOptions& shared) {
  formats::Inputs inputs(options.inputs);
  inputs.forbid_overwriting(shared.output.path);
  jobs::LabelOptions job_options = options.job;
  job_options.chess960 = shared.chess960;
  job_options.verify = shared.verify;
  job_options.memory = jobs::host_memory_budget(shared.backend);
  jobs::LabelJob job(inputs, job_options);
  jobs::GpuPool backend(jobs::choose_devices(shared.backend, worth_a_gpu(options.inputs)),
                        print_warning);
  const auto writer = formats::open_table_writer(shared.output, job.schema());

  jobs::LabelSummary summary;
  double seconds = 0;
  {
    Progress progress(shared.quiet);
    summary = job.run(backend, *writer, [&](const jobs::LabelSummary& so_far) {
      progress.update(inputs.share_read(), static_cast<double>(so_far.records()),
                      noun_for(so_far) + "s");
    });
    seconds = progress.elapsed_seconds();
  }
  const bool usable = summary.bad_records < summary.records();
  if (usable || !shared.output.to_file())
    writer->finish();  // a run that failed must not replace a file

  if (!shared.quiet) {
    if (usable) print_summary(summary, seconds, backend);
    for (const std::string& note : summary.notes) print_line(note);
    print_skipped(inputs.skipped());
  }
  print_problems(summary.warnings, print_warning);
  print_problems(summary.errors, print_error);
  if (!usable) {
    throw Error(summary.records() == 0 ? "the input holds no game and no position"
                                       : "no usable record: all have errors");
  }

  const jobs::Verification& verification = summary.verification;
  for (const std::string& example : verification.examples) print_error(example);
  if (verification.mismatches > 0) {
    print_error(fmt::format("--verify: the reference disagrees on {} of {}, labelled on {}",
                            number(verification.mismatches),
                            counted(verification.checked, "record"),
                            fmt::join(verification.devices, ", ")));
  }
  const bool too_bad = options.strict && summary.bad_records > 0;
  if (too_bad) print_error("--strict: " + counted(summary.bad_records, "bad record"));
  return too_bad || verification.mismatches > 0 ? ExitStatus::kCheckFailed : ExitStatus::kDone;
}

}  // namespace gridmate::cli
