#include "host/bench/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "host/system/wording.hpp"

namespace gridmate::jobs::bench {
namespace {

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

}  // namespace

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

}  // namespace gridmate::jobs::bench
