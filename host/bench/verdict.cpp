#include "host/bench/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/diagnostic.hpp"
#include "host/bench/measure/units.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs::bench {
namespace {

using Group = std::vector<const DeviceResult*>;

template <class Predicate>
Group those_of(std::span<const DeviceResult> devices, const Predicate& belongs) {
  Group group;
  for (const DeviceResult& device : devices) {
    if (belongs(device)) group.push_back(&device);
  }
  return group;
}

Group sound_of_kind(const Identity& identity, std::span<const DeviceResult> devices) {
  return those_of(devices, [&](const DeviceResult& device) {
    return device.is_sound() && device.identity.kind == identity.kind;
  });
}

/// A GPU's name changes with the ranks and with what a scheduler shows them.
bool is_same_device(const Identity& a, const Identity& b) {
  return a.host == b.host && a.uuid == b.uuid && (a.is_gpu() || a.name == b.name);
}

/// The largest size that the device and more than half of the group reached.
std::uint64_t shared_size(const DeviceResult& device, const Group& group, const Unit& unit) {
  std::vector<std::uint64_t> sizes;
  for (const DeviceResult* member : group) sizes.push_back(member->largest_size(unit.name));
  std::ranges::sort(sizes);
  const std::uint64_t own = device.largest_size(unit.name);
  return sizes.empty() ? own : std::min(own, sizes[(sizes.size() - 1) / 2]);
}

/// The standard is the others' upper quartile. Their median would pass a slow majority, and their
/// best would let one lucky device among hundreds fail the rest.
std::optional<Comparison> compare(const DeviceResult& device, const Group& group,
                                  const Unit& unit) {
  const std::uint64_t size = shared_size(device, group, unit);
  std::vector<const Measurement*> rates;
  for (const DeviceResult* other : group) {
    const Measurement* theirs = other->find(unit.name, size);
    if (theirs != nullptr && other != &device) rates.push_back(theirs);
  }
  const Measurement* own = device.find(unit.name, size);
  if (own == nullptr || rates.empty()) return std::nullopt;
  std::ranges::sort(rates, {}, &Measurement::median);
  return Comparison{*own, *rates[rates.size() * 3 / 4]};
}

/// The standard error of a median is about its spread over the root of the number of samples.
bool is_beyond_noise(const Comparison& comparison) {
  constexpr double kStandardErrors = 2.5;
  constexpr double kMostExcusedFactor = 3;  // or an erratic device could be as slow as it likes
  const auto error = [](const Measurement& one) { return one.spread / std::sqrt(one.samples); };
  const double noise = std::hypot(error(comparison.own), error(comparison.standard));
  return comparison.ratio() * std::min(1 + kStandardErrors * noise, kMostExcusedFactor) < 1;
}

std::string describe(const Comparison& comparison, const Unit& unit) {
  return fmt::format("{} ({}) by {:.0f}%, {} against {}", unit.name,
                     unit.describe(comparison.own.size), 100 * (1 - comparison.ratio()),
                     system::abbreviated(comparison.own.median),
                     unit.describe_rate(comparison.standard.median));
}

/// Gives a device one problem for all the units in which it falls short of `whom`.
void judge_against(std::string_view whom, std::optional<Comparison> Standing::*side,
                   double tolerance, DeviceResult& device, std::vector<Standing>& standings) {
  std::vector<std::string> shortfalls;
  std::vector<std::string> doubts;
  for (std::size_t index = 0; index < standings.size(); ++index) {
    const std::optional<Comparison>& comparison = standings[index].*side;
    if (!comparison || comparison->ratio() >= 1 - tolerance) continue;
    const bool sure = is_beyond_noise(*comparison);
    standings[index].slow |= sure;
    (sure ? shortfalls : doubts).push_back(describe(*comparison, units()[index]));
  }
  if (!doubts.empty()) {
    device.warnings.push_back(
        fmt::format("may be slower than {}, but the samples vary too much to tell (try a longer "
                    "{}): {}",
                    whom, spelt(OptionName{"time"}), fmt::join(doubts, "; ")));
  }
  if (shortfalls.empty()) return;
  device.fail(Status::kSlow,
              fmt::format("is slower than {}: {}", whom, fmt::join(shortfalls, "; ")));
}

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
std::string census(std::span<const DeviceResult> devices) {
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

Group counterparts(const Identity& device, std::span<const DeviceResult> old) {
  const Group itself = those_of(old, [&](const DeviceResult& other) {
    return other.is_sound() && is_same_device(device, other.identity);
  });
  return itself.empty() ? sound_of_kind(device, old) : itself;
}

Standings judge_speed(Results& results, std::span<const DeviceResult> old) {
  Standings all;
  for (DeviceResult& device : results.devices) {
    const Group peers =
        device.is_sound() ? sound_of_kind(device.identity, results.devices) : Group();
    const Group before = device.is_sound() ? counterparts(device.identity, old) : Group();
    std::vector<Standing>& standings = all.emplace_back();
    for (const Unit& unit : units()) {
      const Measurement* shown = device.find(unit.name, shared_size(device, peers, unit));
      standings.push_back({shown != nullptr ? std::optional(*shown) : std::nullopt,
                           compare(device, peers, unit), compare(device, before, unit)});
    }
    judge_against("others of its kind", &Standing::with_peers, results.tolerance, device,
                  standings);
    judge_against("in the old run", &Standing::with_old, results.tolerance, device, standings);
  }
  return all;
}

bool has_gpu(std::span<const DeviceResult> devices) {
  return std::ranges::any_of(devices, &Identity::is_gpu, &DeviceResult::identity);
}

std::size_t count_present(std::span<const DeviceResult> devices) { return present(devices).size(); }

void judge_presence(Results& results, std::size_t expected, std::span<const DeviceResult> old) {
  const std::size_t found = count_present(results.devices);
  if (found < expected) {
    results.problems.push_back(
        fmt::format("{} of {} expected devices {} missing: found {}", expected - found, expected,
                    expected - found == 1 ? "is" : "are", census(results.devices)));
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
    device.warnings.emplace_back("was measured in place of a GPU, which other ranks have");
  }
}

}  // namespace gridmate::jobs::bench
