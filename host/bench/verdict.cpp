// What disturbs a machine lasts for seconds or minutes, so the samples of one run move together and
// more of them do not make its median surer. The noise of a rate is therefore a multiple of its
// spread, and no standard error. bench/false_alarms.py measures how well the multiples do.

#include "host/bench/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "host/system/wording.hpp"

namespace gridmate::jobs::bench {
namespace {

constexpr double kSpreadsIfSteady = 1.5;
constexpr double kSpreadsIfDrifting = 4;
constexpr double kMostNoise = 3;  // or an erratic device could be as slow as it likes

/// The others rest on host cores, whose speed changes with their neighbours.
bool is_steady(const Unit& unit, const Identity& device) {
  return device.is_gpu() ? unit.bound != Bound::kFeed : unit.bound == Bound::kClock;
}

/// A few samples may agree by chance, so a unit that drifts is taken to vary as much as its like.
Measurement with_likely_spread(Measurement rate, const Unit& unit, const DeviceResult& device) {
  if (is_steady(unit, device.identity)) return rate;
  std::vector<double> spreads;
  for (const Unit& other : units()) {
    const Measurement* largest = device.find(other.name, device.largest_size(other.name));
    if (largest != nullptr && !is_steady(other, device.identity))
      spreads.push_back(largest->spread);
  }
  rate.spread = std::max(rate.spread, quantile(spreads, 0.5));
  return rate;
}

Group sound_of_kind(const Identity& identity, std::span<const DeviceResult> devices) {
  return those_of(devices, [&](const DeviceResult& device) {
    return device.is_sound() && device.identity.kind == identity.kind;
  });
}

/// Paths between GPUs differ by design, so each compares only with itself.
Group comparable(Group group, const DeviceResult& device, const Unit& unit) {
  if (unit.bound != Bound::kPath) return group;
  std::erase_if(group, [&](const DeviceResult* other) {
    return !is_same_device(other->identity, device.identity) ||
           other->peer_uuid != device.peer_uuid;
  });
  return group;
}

/// The largest size that the device and more than half of the group reached.
std::uint64_t shared_size(const DeviceResult& device, const Group& group, const Unit& unit) {
  std::vector<std::uint64_t> sizes;
  for (const DeviceResult* member : group) sizes.push_back(member->largest_size(unit.name));
  std::ranges::sort(sizes);
  const std::uint64_t own = device.largest_size(unit.name);
  return sizes.empty() ? own : std::min(own, sizes[(sizes.size() - 1) / 2]);
}

/// The others' upper quartile. Their median would pass a slow majority, and their best would let
/// one lucky device among hundreds fail the rest.
std::optional<Measurement> standard_for(const DeviceResult& device, const Group& group,
                                        const Unit& unit, std::uint64_t size) {
  std::vector<std::pair<const Measurement*, const DeviceResult*>> rates;
  for (const DeviceResult* other : group) {
    const Measurement* theirs = other->find(unit.name, size);
    if (theirs != nullptr && other != &device) rates.emplace_back(theirs, other);
  }
  if (rates.empty()) return std::nullopt;
  std::ranges::sort(rates, {}, [](const auto& rate) { return rate.first->median; });
  const auto [rate, whose] = rates[rates.size() * 3 / 4];
  return with_likely_spread(*rate, unit, *whose);
}

std::optional<Comparison> beside(const DeviceResult& device, const Unit& unit,
                                 const Measurement& standard) {
  const Measurement* own = device.find(unit.name, standard.size);
  if (own == nullptr) return std::nullopt;
  const double spread = std::hypot(with_likely_spread(*own, unit, device).spread, standard.spread);
  const double spreads = is_steady(unit, device.identity) ? kSpreadsIfSteady : kSpreadsIfDrifting;
  return Comparison{*own, standard, std::min(1 + spreads * spread, kMostNoise)};
}

UnitScore score_in(const Unit& unit, const DeviceResult& device, const Group& peers) {
  UnitScore score;
  const std::uint64_t size = shared_size(device, peers, unit);
  if (const Measurement* shown = device.find(unit.name, size)) score.shown = *shown;
  if (const auto standard = standard_for(device, peers, unit, size))
    score.with_peers = beside(device, unit, *standard);
  const auto old = std::ranges::find(device.old_rates, unit.name, &Measurement::unit);
  if (old != device.old_rates.end()) score.with_old = beside(device, unit, *old);
  return score;
}

/// Sets the `old_rates` of each device.
void hold_to_old(Results& results, std::span<const DeviceResult> old) {
  for (DeviceResult& device : results.devices) {
    device.old_rates.clear();
    const Group before = device.is_sound() ? counterparts(device.identity, old) : Group();
    for (const Unit& unit : units()) {
      const Group group = comparable(before, device, unit);
      if (const auto standard = standard_for(device, group, unit, shared_size(device, group, unit)))
        device.old_rates.push_back(*standard);
    }
  }
}

/// None is marked as slow yet.
Scores scores_of(const Results& results) {
  Scores all;
  for (const DeviceResult& device : results.devices) {
    const Group peers =
        device.is_sound() ? sound_of_kind(device.identity, results.devices) : Group();
    std::vector<UnitScore>& scores = all.emplace_back();
    for (const Unit& unit : units())
      scores.push_back(score_in(unit, device, comparable(peers, device, unit)));
  }
  return all;
}

using Side = std::optional<Comparison> UnitScore::*;

/// Every doubt about speed starts so, in saved runs too.
constexpr std::string_view kDoubt = "may be slower than";

bool falls_short(const std::optional<Comparison>& comparison, double tolerance) {
  return comparison && comparison->ratio() < 1 - tolerance;
}

/// A GPU that heats up in the course of a run has a wide spread, which is no excuse.
bool is_sure(const Comparison& comparison, const Unit& unit, const std::vector<Symptom>& symptoms) {
  const auto explains = [&](const Symptom& one) {
    return one.is_defect && one.bears_on(unit.bound);
  };
  return comparison.ratio() * comparison.noise < 1 || std::ranges::any_of(symptoms, explains);
}

std::string describe(const Comparison& comparison, const Unit& unit) {
  return fmt::format("{} ({}) by {:.0f}%, {} against {}", unit.name,
                     unit.describe(comparison.own.size), 100 * (1 - comparison.ratio()),
                     system::abbreviated(comparison.own.median),
                     unit.describe_rate(comparison.standard.median));
}

/// Gives a device one problem for all the units in which it falls short of `whom`.
void judge_against(std::string_view whom, Side side, double tolerance, DeviceResult& device,
                   std::vector<UnitScore>& scores) {
  const std::vector<Symptom> symptoms = symptoms_of(device.telemetry);
  std::vector<std::string> shortfalls;
  std::vector<Bound> bounds;
  std::vector<std::string> doubts;
  bool compared = false;
  bool cleared = false;
  for (std::size_t index = 0; index < scores.size(); ++index) {
    const std::optional<Comparison>& comparison = scores[index].*side;
    if (!comparison) continue;
    const Unit& unit = units()[index];
    compared = true;
    cleared |= comparison->ratio() / comparison->noise >= 1 - tolerance;
    if (!falls_short(comparison, tolerance)) continue;
    const bool sure = is_sure(*comparison, unit, symptoms);
    scores[index].slow |= sure;
    (sure ? shortfalls : doubts).push_back(describe(*comparison, unit));
    if (sure) bounds.push_back(unit.bound);
  }
  if (compared && !cleared && shortfalls.empty() && doubts.empty())
    doubts.push_back(fmt::format("a loss of {:g}% could hide in every unit", 100 * tolerance));
  if (!doubts.empty()) {
    device.too_noisy = true;
    device.warnings.push_back(fmt::format("{} {}{}, but it is too noisy to tell: {}", kDoubt, whom,
                                          shortfalls.empty() ? "" : " in other units too",
                                          fmt::join(doubts, "; ")));
  }
  if (shortfalls.empty()) return;
  device.fail(
      Status::kSlow,
      fmt::format("is slower than {}: {}{}", whom, fmt::join(shortfalls, "; "),
                  device.identity.is_gpu() ? ". " + likely_cause(device.telemetry, bounds) : ""));
}

void forget_speed(DeviceResult& device) {
  device.too_noisy = false;
  std::erase_if(device.warnings, [](const std::string& line) { return line.starts_with(kDoubt); });
  if (device.status != Status::kSlow) return;
  device.status = Status::kOk;
  device.problems.clear();
}

void judge_device(DeviceResult& device, double tolerance, std::vector<UnitScore>& scores) {
  forget_speed(device);
  judge_against("others of its kind", &UnitScore::with_peers, tolerance, device, scores);
  judge_against("in the old run", &UnitScore::with_old, tolerance, device, scores);
  if (device.status != Status::kOk) device.too_noisy = false;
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

Group counterparts(const Identity& device, std::span<const DeviceResult> old) {
  const Group itself = those_of(old, [&](const DeviceResult& other) {
    return other.is_sound() && is_same_device(device, other.identity);
  });
  return itself.empty() ? sound_of_kind(device, old) : itself;
}

Scores judge_speed(Results& results, std::span<const DeviceResult> old) {
  hold_to_old(results, old);
  Scores scores = scores_of(results);
  for (std::size_t place = 0; place < scores.size(); ++place)
    judge_device(results.devices[place], results.tolerance, scores[place]);
  return scores;
}

// Another release may have had another rule, so the units are those that its message names.
Scores recall_scores(const Results& results) {
  Scores scores = scores_of(results);
  for (std::size_t place = 0; place < scores.size(); ++place) {
    const DeviceResult& device = results.devices[place];
    for (std::size_t index = 0; device.status == Status::kSlow && index < units().size(); ++index) {
      const std::string mention = fmt::format(" {} (", units()[index].name);
      scores[place][index].slow = std::ranges::any_of(
          device.problems,
          [&](const std::string& line) { return line.find(mention) != std::string::npos; });
    }
  }
  return scores;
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
