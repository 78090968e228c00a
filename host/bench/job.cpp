#include "host/bench/job.hpp"

#include <fmt/chrono.h>

#include <set>

#include "host/bench/measure/stopwatch.hpp"
#include "host/bench/output/json.hpp"
#include "host/bench/output/report.hpp"
#include "host/bench/output/rows.hpp"
#include "host/bench/roll.hpp"
#include "host/bench/verdict.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs::bench {
namespace {

using Devices = std::vector<DeviceResult>;

std::string destination(const std::string& path) {
  return system::is_standard_output(path) ? "standard output" : path;
}

/// The table and the files. They are opened before the run, so that a bad path costs no time.
class Outputs {
 public:
  Outputs(const BenchRequest& request, const formats::OutputOptions& table) {
    std::set<std::string> taken;
    const auto reserve = [&](const std::string& path) {
      if (taken.insert(destination(path)).second || path == "/dev/null") return;
      throw Failure("only one of the table, " + OptionName{"json"} + " and " +
                    OptionName{"report"} + " can go to " + destination(path));
    };
    if (!request.json.empty()) reserve(request.json);
    if (!request.report.empty()) reserve(request.report);
    const bool wants_table =
        !taken.contains(destination("-")) || !table.path.empty() || table.format;
    if (wants_table) reserve(table.path);

    if (!request.json.empty()) json_.emplace(request.json);
    if (!request.report.empty()) report_.emplace(request.report);
    if (wants_table) table_ = formats::open_table_writer(table, row_schema());
  }

  /// One that cannot be written does not cost the others. Returns whether all were.
  bool write(const Results& results, const Standings& standings, const JobContext& context) {
    bool written = true;
    const auto attempt = [&](auto& output, const auto& content) {
      if (!output) return;
      try {
        output->write(content());
        output->finish();
      } catch (const system::OutputClosed&) {
        return;  // its reader has seen enough, and the verdict still decides the exit status
      } catch (const Error& error) {
        context.on_diagnostic(Severity::kError, diagnostic_of(error));
        written = false;
      }
    };
    attempt(json_, [&] { return to_json(results); });
    attempt(report_, [&] { return to_html(results, standings); });
    attempt(table_, [&] { return table_->encode(to_rows(results, standings)); });
    return written;
  }

 private:
  std::optional<system::OutputFile> json_;
  std::optional<system::OutputFile> report_;
  std::unique_ptr<formats::TableWriter> table_;
};

bool is_missing(const DeviceResult& device) { return device.status == Status::kMissing; }

/// With no device at all there is no job, unless the job is to count them.
void check_roll(const Devices& roll, const BenchRequest& request, const JobContext& context) {
  if (request.expected_devices == 0) {
    if (std::ranges::all_of(roll, is_missing)) throw Error(roll.at(0).findings().at(0));
    return;
  }
  const std::size_t present = count_present(roll);
  if (present > request.expected_devices) {
    context.warn(fmt::format("found {}, more than the {} expected",
                             system::counted(present, "device"), request.expected_devices));
  }
  if (request.backend.kind == BackendKind::kAuto && present > 0 && !has_gpu(roll)) {
    context.warn("there is no GPU, so " + OptionName{"expect_devices"} + " counts CPUs; " +
                 OptionName{"backend"} + " cuda forbids that");
  }
}

Devices old_run_for(const std::string& path, const Devices& roll, const JobContext& context) {
  if (path.empty()) return {};
  Devices old = read_old_run(path);
  std::vector<std::string> reasons;
  for (const DeviceResult& device : roll) {
    if (!device.is_sound() || !counterparts(device.identity, old).empty()) continue;
    reasons.push_back(fmt::format("{} has no rates of {} or of its kind, {}", path,
                                  device.identity.name, device.identity.kind));
  }
  if (reasons.size() == roll.size()) throw Error("nothing to compare: " + reasons.front());
  for (const std::string& reason : reasons) context.warn(reason);
  return old;
}

}  // namespace

std::optional<BenchReport> run_bench(const BenchRequest& request, std::string_view version,
                                     Cluster& cluster, const JobContext& context) {
  using Seconds = std::chrono::duration<double>;
  const Regimen regimen{Seconds(request.time).count(), Seconds(request.timeout).count(),
                        request.burn_in};
  const std::vector<Subject> subjects = find_subjects(request.backend, regimen.patience);
  Results results{.program_version = std::string(version),
                  .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                  .burn_in = request.burn_in,
                  .tolerance = request.tolerance,
                  .devices = call_roll(cluster, subjects)};
  if (!cluster.leads()) {
    measure_all(cluster, subjects, regimen, results.devices, context);
    return std::nullopt;
  }

  check_roll(results.devices, request, context);
  const Devices old = old_run_for(request.compare, results.devices, context);
  Outputs outputs(request, request.output);
  const Stopwatch stopwatch;
  measure_all(cluster, subjects, regimen, results.devices, context);
  results.seconds = stopwatch.seconds();

  const Standings standings = judge_speed(results, old);
  judge_presence(results, request.expected_devices, old);
  const bool written = outputs.write(results, standings, context);
  for (const std::string& warning : results.warnings()) context.warn(warning);
  for (const std::string& finding : results.findings())
    context.tell(Severity::kFailedCheck, finding);
  return BenchReport{std::move(results), written};
}

}  // namespace gridmate::jobs::bench
