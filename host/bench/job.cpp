#include "host/bench/job.hpp"

#include <fmt/chrono.h>

#include <filesystem>

#include "host/bench/measure/measure.hpp"
#include "host/bench/measure/units.hpp"
#include "host/bench/review.hpp"
#include "host/bench/verdict.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs::bench {
namespace {

using Devices = std::vector<DeviceResult>;

/// The current one, unless the path is that of an ordinary file.
std::filesystem::path folder_of(const std::filesystem::path& path) {
  const bool special = path.native().starts_with("/dev/") || path.native().starts_with("/proc/");
  return special ? "" : path.parent_path();
}

bool is_missing(const DeviceResult& device) { return device.status == Status::kMissing; }

/// With no device at all there is no job, unless the job is to count them.
void check_devices(const Devices& all_devices, const BenchRequest& request,
                   const JobContext& context) {
  if (request.expected_devices == 0) {
    if (std::ranges::all_of(all_devices, is_missing))
      throw Error(all_devices.at(0).findings().at(0));
    return;
  }
  const std::size_t present = count_present(all_devices);
  if (present > request.expected_devices) {
    context.warn(fmt::format("found {}, more than the {} expected",
                             system::counted(present, "device"), request.expected_devices));
  }
  if (request.backend.kind == BackendKind::kAuto && present > 0 && !has_gpu(all_devices)) {
    context.warn("there is no GPU, so " + OptionName{"expect_devices"} + " counts CPUs; " +
                 OptionName{"backend"} + " cuda forbids that");
  }
}

/// The level gives what the request leaves open.
RunPlan plan_of(const BenchRequest& request) {
  using namespace std::chrono_literals;
  using Seconds = std::chrono::duration<double>;
  constexpr std::array<std::chrono::milliseconds, kLevelNames.size()> kTimes{5s, 30s, 15min};
  const auto time = request.time.value_or(kTimes.at(static_cast<std::size_t>(request.level)));
  return {Seconds(time).count(), Seconds(request.timeout).count(),
          request.burn_in || request.level == Level::kLong};
}

}  // namespace

std::optional<BenchReport> run_bench(const BenchRequest& request, std::string_view version,
                                     Cluster& cluster, const JobContext& context) {
  const RunPlan plan = plan_of(request);
  const std::vector<BenchDevice> bench_devices = find_bench_devices(request.backend, plan.patience);
  Results results{.program_version = std::string(version),
                  .started = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
                  .burn_in = plan.burn_in,
                  .tolerance = request.tolerance,
                  .devices = list_all_devices(cluster, bench_devices),
                  .file = request.to.json};
  if (!cluster.leads()) {
    measure_all(cluster, bench_devices, plan, results.devices, context);
    return std::nullopt;
  }

  check_devices(results.devices, request, context);
  const Devices old =
      request.compare.empty() ? Devices() : open_old_run(request.compare, results, context);
  Outputs outputs(request.to);
  const Stopwatch stopwatch;
  measure_all(cluster, bench_devices, plan, results.devices, context);
  results.seconds = stopwatch.seconds();

  const Scores scores = judge_speed(results, old);
  judge_presence(results, request.expected_devices, old);
  save_mistakes(results,
                request.evidence.empty() ? folder_of(request.to.json)
                                         : std::filesystem::path(request.evidence),
                context);
  return conclude(std::move(results), scores, outputs, context);
}

}  // namespace gridmate::jobs::bench
