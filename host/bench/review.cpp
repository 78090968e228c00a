#include "host/bench/review.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/bench/measure/units.hpp"
#include "host/bench/output/outputs.hpp"
#include "host/bench/verdict.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs::bench {
namespace {

/// As when the old run is of an earlier release.
void note_uncompared_units(const Results& results, const JobContext& context) {
  if (!results.old_run) return;
  std::vector<std::string_view> names;
  for (const Unit& unit : units()) {
    const auto goes_without = [&](const DeviceResult& device) {
      return !device.old_rates.empty() && device.largest_size(unit.name) > 0 &&
             std::ranges::count(device.old_rates, unit.name, &Measurement::unit) == 0;
    };
    if (std::ranges::any_of(results.devices, goes_without)) names.push_back(unit.name);
  }
  if (names.empty()) return;
  context.tell(Severity::kNote, fmt::format("{} has nothing to compare with for {}",
                                            results.old_run->file, fmt::join(names, ", ")));
}

}  // namespace

std::vector<DeviceResult> open_old_run(const std::string& path, Results& results,
                                       const JobContext& context) {
  Results old = read_run(path, "compare with");
  std::vector<std::string> reasons;
  for (const DeviceResult& device : results.devices) {
    if (!device.is_sound() || !counterparts(device.identity, old.devices).empty()) continue;
    reasons.push_back(fmt::format("{} has no rates of {} or of its kind, {}", path,
                                  device.identity.name, device.identity.kind));
  }
  if (results.devices.empty()) throw Error("nothing to compare: the new run has no device");
  if (reasons.size() == results.devices.size())
    throw Error("nothing to compare: " + reasons.front());
  for (const std::string& reason : reasons) context.warn(reason);
  results.old_run = old.name();
  return std::move(old.devices);
}

void tell_findings(const Results& results, Severity severity, const JobContext& context) {
  for (const std::string& warning : results.warnings()) context.warn(warning);
  for (const std::string& finding : results.findings()) context.tell(severity, finding);
}

BenchReport conclude(Results results, const Scores& scores, Outputs& outputs,
                     const JobContext& context, Severity of_problems) {
  const bool written = outputs.write(results, scores, context);
  note_uncompared_units(results, context);
  tell_findings(results, of_problems, context);
  return {std::move(results), written};
}

void require_runs(const std::vector<std::string>& runs, std::size_t count, std::string_view usage) {
  if (runs.size() == count) return;
  throw BadArgument(fmt::format("give {}, not {}", usage, system::counted(runs.size(), "file")));
}

BenchReport compare_runs(const CompareRequest& request, const JobContext& context) {
  require_runs(request.runs, 2, "the old run and the new one");
  Results results = read_run(request.runs[1], "compare");
  const std::vector<DeviceResult> old = open_old_run(request.runs[0], results, context);
  results.tolerance = request.tolerance.value_or(results.tolerance);
  results.doubts.clear();  // they are about the run that it was compared with before
  Outputs outputs(request.to);
  const Scores scores = judge_speed(results, old);
  judge_presence(results, 0, old);
  return conclude(std::move(results), scores, outputs, context);
}

BenchReport report_run(const ReportRequest& request, const JobContext& context) {
  require_runs(request.runs, 1, "one run");
  Results results = read_run(request.runs[0], "report on");
  Destinations to = request.to;
  if (to.report.empty() && !to.table.format && to.table.path.ends_with(".html"))
    std::swap(to.report, to.table.path);
  Outputs outputs(to);
  const Scores scores = recall_scores(results);
  return conclude(std::move(results), scores, outputs, context, Severity::kError);
}

}  // namespace gridmate::jobs::bench
