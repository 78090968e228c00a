#include "host/bench/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

#include "core/text/ascii.hpp"
#include "host/bench/measure/measure.hpp"
#include "host/bench/measure/trials.hpp"
#include "host/bench/measure/units.hpp"
#include "host/bench/output/outputs.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs::bench {
namespace {

namespace fs = std::filesystem;

/// A name may hold anything, and none of that may lead out of the folder or into a shell.
std::string file_name_for(const Results& results, const Identity& device) {
  std::string name = fmt::format("gridmate-wrong-{}-{}", device.name, results.started);
  std::erase(name, ':');
  std::ranges::replace_if(
      name, [](char c) { return !is_letter(c) && !is_digit(c); }, '-');
  return name + ".json";
}

fs::path save_mistake(const Results& results, const DeviceResult& device, const fs::path& folder) {
  fs::path path = fs::absolute(folder / file_name_for(results, device.identity));
  fs::create_directories(path.parent_path());
  system::OutputFile file(path);
  file.write(to_json(Results{results.program_version,
                             results.started,
                             results.seconds,
                             results.burn_in,
                             results.tolerance,
                             {device}}));
  file.finish();
  return path;
}

/// The one that is named, or else the one that gave the answer.
BenchDevice bench_device_for(const ReplayRequest& request, const Identity& culprit,
                             double patience) {
  std::vector<BenchDevice> bench_devices = find_bench_devices(request.backend, patience);
  if (!bench_devices.at(0).result.is_sound()) throw Error(bench_devices[0].result.findings().at(0));
  if (request.backend.devices.size() > 1)
    throw Failure<BadArgument>(OptionName{"devices"} + " takes one GPU here");
  if (!request.backend.devices.empty() || !bench_devices[0].result.identity.is_gpu())
    return bench_devices[0];
  for (BenchDevice& bench_device : bench_devices) {
    if (bench_device.result.identity.uuid == culprit.uuid) return std::move(bench_device);
  }
  throw Failure(fmt::format("{} is not among the GPUs here: run this on {}, or try another with ",
                            culprit.is_gpu() ? culprit.uuid : culprit.name, culprit.host) +
                OptionName{"devices"});
}

void tell_outcome(const DeviceResult& device, const Mistake& before, const JobContext& context) {
  if (device.mistake) {
    const Evidence& now = device.mistake->evidence;
    const bool same = now.input == before.evidence.input && now.found == before.evidence.found;
    context.tell(Severity::kNote,
                 fmt::format("{} wrong answer: {} in place of {}", same ? "the same" : "another",
                             now.found, now.expected));
  } else if (device.is_sound() && device.measurements.empty() && device.memory.checked_bytes == 0) {
    throw Error(fmt::format("{} cannot do {} at that size now", device.identity.name, before.unit));
  }
}

}  // namespace

void save_mistakes(Results& results, const fs::path& folder, const JobContext& context) {
  for (DeviceResult& device : results.devices) {
    if (!device.mistake) continue;
    try {
      const fs::path path = save_mistake(results, device, folder);
      device.warnings.push_back(fmt::format(
          "has its wrong answer saved; to replay it on {}, run: {}", device.identity.host,
          system::shell_quoted({program_invocation_name, "bench", "replay", path})));
    } catch (const std::runtime_error& error) {
      context.warn(fmt::format("the wrong answer of {} was not saved: {}; see ",
                               device.identity.name, error.what()) +
                   OptionName{"evidence"});
    }
  }
}

DeviceResult prepare_replay_of(ReplayRequest& request) {
  require_runs(request.runs, 1, "one saved wrong answer");
  const std::string& path = request.runs[0];
  std::vector<DeviceResult> devices = read_run(path, "replay").devices;
  std::erase_if(devices, [](const DeviceResult& device) { return !device.mistake; });
  if (devices.size() != 1 || !devices[0].mistake) {
    throw Error(fmt::format("cannot replay {}: it has {}", path,
                            devices.empty()
                                ? "no saved wrong answer"
                                : "several wrong answers, and its warnings name a file for each"));
  }
  const Identity& culprit = devices[0].identity;
  const Mistake& mistake = *devices[0].mistake;
  BackendOptions& backend = request.backend;
  if (backend.kind == BackendKind::kAuto && backend.devices.empty()) {
    backend.kind = static_cast<BackendKind>(std::ranges::find(kBackendNames, mistake.backend) -
                                            kBackendNames.begin());
    if (!culprit.is_gpu() && culprit.host != host_name()) {
      throw Failure(fmt::format("{} is on {}: run this there, or try this host with ", culprit.name,
                                culprit.host) +
                    OptionName{"backend"});
    }
  }
  if (backend.threads == 0) backend.threads = static_cast<int>(mistake.threads);
  if (backend.memory == 0) backend.memory = mistake.memory;
  return devices[0];
}

Results replay_mistake(const ReplayRequest& request, const DeviceResult& culprit,
                       const JobContext& context) {
  using Seconds = std::chrono::duration<double>;
  const RunPlan plan{Seconds(request.time).count(), Seconds(request.timeout).count()};
  const Mistake mistake = culprit.mistake.value_or(Mistake{});
  BenchDevice bench_device = bench_device_for(request, culprit.identity, plan.patience);
  const Unit* unit = find_unit(mistake.unit);
  if (unit != nullptr && unit->bound == Bound::kPath && !bench_device.open_path)
    throw Error(mistake.unit + " needs a GPU");
  bench_device.result.peer_name = culprit.peer_name;
  bench_device.result.peer_uuid = culprit.peer_uuid;

  questions();  // now, so that the watchdog does not count the time
  const Stopwatch watch;
  const auto while_waiting = [&] {
    context.advance({std::min(1.0, watch.seconds() / plan.seconds)});
  };
  Results results{.devices = {repeat(bench_device, mistake, plan, while_waiting)}};
  results.seconds = watch.seconds();
  tell_findings(results, Severity::kFailedCheck, context);
  tell_outcome(results.devices[0], mistake, context);
  return results;
}

}  // namespace gridmate::jobs::bench
