#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "host/cli/commands.hpp"
#include "host/system/wording.hpp"

namespace gridmate::cli {
namespace {

void summarise_bench(const jobs::bench::Results& results, Console& console) {
  std::map<jobs::bench::Status, std::size_t> statuses;
  std::map<std::string, std::size_t> kinds;
  for (const jobs::bench::DeviceResult& device : results.devices) {
    ++statuses[device.status];
    if (!device.identity.kind.empty()) ++kinds[device.identity.kind];
  }
  std::string line = fmt::format("{} in {}:", results.findings().empty() ? "passed" : "FAILED",
                                 system::duration_text(results.seconds));
  for (const auto& [status, count] : statuses)
    line += fmt::format(" {} {},", count, name_of(status));
  line.pop_back();
  if (const auto unsure =
          std::ranges::count_if(results.devices, &jobs::bench::DeviceResult::too_noisy))
    line += fmt::format(" ({} too noisy to tell)", unsure);
  for (const auto& [kind, count] : kinds) line += fmt::format("; {} x {}", count, kind);
  console.summarise(line);
}

ExitStatus conclude_bench(const jobs::bench::BenchReport& report, Console& console) {
  summarise_bench(report.results, console);
  return report.written ? ExitStatus::kDone : ExitStatus::kCannotBeDone;
}

}  // namespace

ExitStatus run(jobs::bench::BenchRequest request, api::Session& session, Console& console) {
  const std::optional<jobs::bench::BenchReport> report = session.run(request);
  return report ? conclude_bench(*report, console) : ExitStatus::kDone;
}

ExitStatus run(jobs::bench::CompareRequest request, api::Session& session, Console& console) {
  return conclude_bench(session.run(request), console);
}

ExitStatus run(jobs::bench::ReportRequest request, api::Session& session, Console& console) {
  return conclude_bench(session.run(request), console);
}

ExitStatus run(jobs::bench::ReplayRequest request, api::Session& session, Console& console) {
  return conclude_bench({session.run(request)}, console);
}

}  // namespace gridmate::cli
