#include "host/cli/bench_command.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <optional>
#include <set>

#include "host/cli/messages.hpp"
#include "host/cli/progress.hpp"
#include "host/formats/output/output_file.hpp"
#include "host/jobs/bench/job.hpp"
#include "host/jobs/bench/json.hpp"
#include "host/jobs/bench/report.hpp"
#include "host/jobs/bench/rows.hpp"

namespace gridmate::cli {
namespace {

namespace bench = jobs::bench;
using Devices = std::vector<bench::DeviceResult>;

/// A failure is told at once if the verdict is further off than this.
constexpr double kLongWaitSeconds = 60;

std::string destination(const std::string& path) {
  return formats::is_standard_output(path) ? "standard output" : path;
}

/// The table and the files. They are opened before the run, so that a bad path costs no time.
class Outputs {
 public:
  Outputs(const BenchOptions& options, const formats::OutputOptions& table) {
    std::set<std::string> taken;
    const auto claim = [&](const std::string& path) {
      if (taken.insert(destination(path)).second || path == "/dev/null") return;
      throw Error("only one of the table, --json and --report can go to " + destination(path));
    };
    if (!options.json.empty()) claim(options.json);
    if (!options.report.empty()) claim(options.report);
    const bool wants_table =
        !taken.contains(destination("-")) || !table.path.empty() || table.format;
    if (wants_table) claim(table.path);

    if (!options.json.empty()) json_.emplace(options.json);
    if (!options.report.empty()) report_.emplace(options.report);
    if (wants_table) table_ = formats::open_table_writer(table, bench::row_schema());
  }

  /// One that cannot be written does not cost the others. Returns whether all were.
  bool write(const bench::Results& results, const bench::Standings& standings) {
    bool written = true;
    const auto attempt = [&](auto& output, const auto& content) {
      if (!output) return;
      try {
        output->write(content());
        output->finish();
      } catch (const formats::OutputClosed&) {
        return;  // its reader has seen enough, and the verdict still decides the exit status
      } catch (const Error& error) {
        print_error(error.what());
        written = false;
      }
    };
    attempt(json_, [&] { return bench::to_json(results); });
    attempt(report_, [&] { return bench::to_html(results, standings); });
    attempt(table_, [&] { return table_->encode(bench::to_rows(results, standings)); });
    return written;
  }

 private:
  std::optional<formats::OutputFile> json_;
  std::optional<formats::OutputFile> report_;
  std::unique_ptr<formats::TableWriter> table_;
};

bool is_missing(const bench::DeviceResult& device) {
  return device.status == bench::Status::kMissing;
}

/// With no device at all there is no job, unless the job is to count them.
void check_roll(const Devices& roll, const BenchOptions& options, jobs::BackendKind backend) {
  if (options.expected_devices == 0) {
    if (std::ranges::all_of(roll, is_missing)) throw Error(roll.at(0).findings().at(0));
    return;
  }
  const std::size_t present = bench::count_present(roll);
  if (present > options.expected_devices) {
    print_warning(fmt::format("found {}, more than the {} expected", counted(present, "device"),
                              options.expected_devices));
  }
  if (backend == jobs::BackendKind::kAuto && present > 0 && !bench::has_gpu(roll)) {
    print_warning("there is no GPU, so --expect-devices counts CPUs; --backend cuda forbids that");
  }
}

Devices read_old_run(const std::string& path, const Devices& roll) {
  if (path.empty()) return {};
  Devices old = bench::read_old_run(path);
  std::vector<std::string> reasons;
  for (const bench::DeviceResult& device : roll) {
    if (!device.is_sound() || !bench::counterparts(device.identity, old).empty()) continue;
    reasons.push_back(fmt::format("{} has no rates of {} or of its kind, {}", path,
                                  device.identity.name, device.identity.kind));
  }
  if (reasons.size() == roll.size()) throw Error("nothing to compare: " + reasons.front());
  std::ranges::for_each(reasons, print_warning);
  return old;
}

bench::Listener showing(Progress& progress, double seconds) {
  return {
      .on_tick =
          [=, &progress] { progress.update(std::min(1.0, progress.elapsed_seconds() / seconds)); },
      .on_result =
          [=, &progress](const bench::DeviceResult& device) {
            if (seconds - progress.elapsed_seconds() < kLongWaitSeconds) return;
            for (const std::string& line : device.findings()) print_warning(line);
          }};
}

void print_summary(const bench::Results& results) {
  std::map<bench::Status, std::size_t> statuses;
  std::map<std::string, std::size_t> kinds;
  for (const bench::DeviceResult& device : results.devices) {
    ++statuses[device.status];
    if (!device.identity.kind.empty()) ++kinds[device.identity.kind];
  }
  std::string line = fmt::format("{} in {}:", results.findings().empty() ? "passed" : "FAILED",
                                 duration_text(results.seconds));
  for (const auto& [status, count] : statuses)
    line += fmt::format(" {} {},", count, name_of(status));
  line.pop_back();
  for (const auto& [kind, count] : kinds) line += fmt::format("; {} x {}", count, kind);
  print_line(line);
}

}  // namespace

ExitStatus run_bench(const BenchOptions& options, const SharedOptions& shared) {
  using Seconds = std::chrono::duration<double>;
  jobs::Cluster& cluster = *shared.cluster;
  const bench::Pace pace{Seconds(options.time).count(), Seconds(options.timeout).count(),
                         options.burn_in};
  const std::vector<bench::Subject> subjects = bench::find_subjects(shared.backend, pace.patience);
  bench::Results results{.program_version = options.version,
                         .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                         .burn_in = options.burn_in,
                         .tolerance = options.tolerance,
                         .devices = bench::call_roll(cluster, subjects)};
  if (!cluster.leads()) {
    bench::measure_all(cluster, subjects, pace, results.devices);
    return ExitStatus::kDone;
  }

  check_roll(results.devices, options, shared.backend.kind);
  const Devices old = read_old_run(options.compare, results.devices);
  Outputs outputs(options, shared.output);
  {
    Progress progress(shared.quiet);
    bench::measure_all(cluster, subjects, pace, results.devices, showing(progress, pace.seconds));
    results.seconds = progress.elapsed_seconds();
  }
  const bench::Standings standings = bench::judge_speed(results, old);
  bench::judge_presence(results, options.expected_devices, old);

  const bool written = outputs.write(results, standings);
  std::ranges::for_each(results.warnings(), print_warning);
  const std::vector<std::string> findings = results.findings();
  std::ranges::for_each(findings, print_error);
  if (!shared.quiet) print_summary(results);
  if (!written) return ExitStatus::kCannotBeDone;
  return findings.empty() ? ExitStatus::kDone : ExitStatus::kCheckFailed;
}

}  // namespace gridmate::cli
