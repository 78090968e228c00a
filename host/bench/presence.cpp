#include "host/bench/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "host/bench/results.hpp"

namespace gridmate::jobs::bench {
namespace {

Group present(std::span<const DeviceResult> devices) {
  const bool gpus = has_gpu(devices);
  return those_of(devices, [&](const DeviceResult& device) {
    return gpus ? device.identity.is_gpu() : !device.identity.kind.empty();
  });
}

std::vector<Identity> gone_since(std::span<const DeviceResult> old,
                                 std::span<const DeviceResult> devices) {
  std::vector<Identity> gone;
  for (const DeviceResult* before : present(old)) {
    const auto is_it = [&](const Identity& now) { return is_same_device(now, before->identity); };
    if (std::ranges::none_of(devices, is_it, &DeviceResult::identity)) {
      gone.push_back(before->identity);
    }
  }
  return gone;
}

/// As in "3 on node7; 4 on each of 15 hosts", with the poorest hosts by name.
std::string devices_by_host(std::span<const DeviceResult> devices) {
  std::map<std::string, int> counts;
  for (const DeviceResult& device : devices) counts[device.identity.host] = 0;
  for (const DeviceResult* device : present(devices)) ++counts[device->identity.host];
  std::map<int, std::vector<std::string>> hosts;
  for (const auto& [host, count] : counts) hosts[count].push_back(host);

  constexpr std::size_t kFewHosts = 8;
  std::vector<std::string> parts;
  for (const auto& [count, names] : hosts) {
    const bool by_name = names.size() <= kFewHosts || count < hosts.rbegin()->first;
    parts.push_back(by_name ? fmt::format("{} on {}", count, fmt::join(names, ", "))
                            : fmt::format("{} on each of {} hosts", count, names.size()));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

}  // namespace

bool has_gpu(std::span<const DeviceResult> devices) {
  return std::ranges::any_of(devices, &Identity::is_gpu, &DeviceResult::identity);
}

std::size_t count_present(std::span<const DeviceResult> devices) { return present(devices).size(); }

void judge_presence(Results& results, std::size_t expected, std::span<const DeviceResult> old) {
  const std::size_t found = count_present(results.devices);
  if (found < expected) {
    results.problems.push_back(
        fmt::format("{} of {} expected devices {} missing: found {}", expected - found, expected,
                    expected - found == 1 ? "is" : "are", devices_by_host(results.devices)));
  }
  for (const Identity& gone : gone_since(old, results.devices)) {
    const std::string line =
        fmt::format("{} of the old run is missing{}", gone.name,
                    gone.is_gpu() ? fmt::format(": {} at {}", gone.uuid, gone.pci_address) : "");
    const auto is_neighbour = [&](const Identity& now) { return now.host == gone.host; };
    if (found < expected) {
      results.problems.push_back(line);
    } else if (gone.is_gpu() &&  // the old run may be of a whole cluster, and this of one host
               std::ranges::any_of(results.devices, is_neighbour, &DeviceResult::identity)) {
      results.doubts.push_back(line);
    }
  }
  if (!has_gpu(results.devices)) return;
  for (DeviceResult& device : results.devices) {
    if (device.identity.is_gpu() || !device.is_sound()) continue;
    constexpr std::string_view kStandIn = "was measured in place of a GPU, which other ranks have";
    if (std::ranges::count(device.warnings, kStandIn) == 0) device.warnings.emplace_back(kStandIn);
  }
}

}  // namespace gridmate::jobs::bench
