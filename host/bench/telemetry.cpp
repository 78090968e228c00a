#include "host/bench/telemetry.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nvml.h>

#include "host/bench/verdict.hpp"

namespace gridmate::jobs::bench {
namespace {

/// Only some units load a GPU fully, so a throttle need not be seen all the time.
constexpr double kLeastThrottledShare = 0.1;

/// Few GPUs hold their highest clock under load.
constexpr double kLowClock = 0.85;

/// As in "1100 of 1980 MHz", if it is under that share of the nominal value.
std::optional<std::string> shortage(const Telemetry& telemetry, Gauge gauge, double share = 1) {
  const std::optional<double> value = telemetry.typical(gauge);
  const std::optional<double>& nominal = telemetry.nominal[gauge];
  if (!value || !nominal || *value >= share * *nominal) return std::nullopt;
  const std::string_view unit = kGauges[gauge].unit;
  return fmt::format("{:.0f} of {:.0f}{}{}", *value, *nominal, unit.empty() ? "" : " ", unit);
}

void add_throttles(const Telemetry& telemetry, std::vector<Symptom>& symptoms) {
  const bool low_clock = shortage(telemetry, kSmClock, kLowClock).has_value();
  for (const Throttle& throttle : kThrottles) {
    const double share = telemetry.share_with(throttle).value_or(0);
    if (share < kLeastThrottledShare || !(throttle.is_defect || low_clock)) continue;
    if (throttle.key == "hardware" && !symptoms.empty()) continue;  // heat and the brake set it too
    std::string text = fmt::format("{} held its clock back in {:.0f}% of the readings",
                                   throttle.cause, 100 * share);
    if (const auto celsius = telemetry.typical(kTemperature); celsius && throttle.key == "thermal")
      text += fmt::format(", at up to {:.0f} °C", *celsius);
    symptoms.push_back({text, throttle.is_defect});
  }
}

}  // namespace

constexpr std::array<Throttle, 6> kThrottles{{
    {nvmlClocksEventReasonSwThermalSlowdown | nvmlClocksThrottleReasonHwThermalSlowdown, "thermal",
     "heat", true},
    {nvmlClocksThrottleReasonHwPowerBrakeSlowdown, "power_brake", "the power supply's brake", true},
    {nvmlClocksThrottleReasonHwSlowdown, "hardware", "a hardware slowdown", true},
    {nvmlClocksEventReasonSwPowerCap, "power_cap", "its power limit", false},
    {nvmlClocksEventReasonApplicationsClocksSetting | nvmlClocksEventReasonSyncBoost |
         nvmlClocksEventReasonDisplayClockSetting,
     "setting", "a clock setting", false},
    {nvmlClocksEventReasonBoardLimit | nvmlClocksEventReasonReliability, "policy",
     "a limit of its board", false},
}};

std::vector<double> Telemetry::series(Gauge gauge) const {
  std::vector<double> values;
  for (const Reading& reading : readings) {
    if (const std::optional<double>& value = reading.values[gauge]) values.push_back(*value);
  }
  return values;
}

// A link that has little to carry saves power by slowing down, so only its best counts.
std::optional<double> Telemetry::typical(Gauge gauge) const {
  const std::vector<double> values = series(gauge);
  if (values.empty()) return std::nullopt;
  const bool wavers = gauge == kSmClock || gauge == kMemoryClock || gauge == kPower;
  return quantile(values, wavers ? 0.5 : 1);
}

std::optional<double> Telemetry::share_with(const Throttle& throttle) const {
  double known = 0;
  double held = 0;
  for (const Reading& reading : readings) {
    if (!reading.throttles) continue;
    ++known;
    if ((*reading.throttles & throttle.bits) != 0) ++held;
  }
  return known > 0 ? std::optional(held / known) : std::nullopt;
}

std::vector<Symptom> symptoms_of(const Telemetry& telemetry) {
  std::vector<Symptom> symptoms;
  add_throttles(telemetry, symptoms);
  if (const auto limit = shortage(telemetry, kPowerLimit))
    symptoms.push_back({"its power limit is set to " + *limit});
  for (const Gauge clock : {kSmClock, kMemoryClock}) {
    if (const auto rate = shortage(telemetry, clock, kLowClock))
      symptoms.push_back({fmt::format("its {} ran at {}", kGauges[clock].title, *rate)});
  }
  for (const Gauge errors : {kCorrectedErrors, kUncorrectedErrors}) {
    const std::vector<double> counts = telemetry.series(errors);
    if (counts.empty() || counts.back() <= counts.front()) continue;
    symptoms.push_back({fmt::format("its {} rose by {:.0f}", kGauges[errors].title,
                                    counts.back() - counts.front()),
                        true});
  }
  // Some boards are wired with fewer lanes than their GPU has, so these need not be defects.
  if (const auto lanes = shortage(telemetry, kPcieWidth))
    symptoms.push_back({"its PCIe link has " + *lanes, false, true});
  if (const auto generation = shortage(telemetry, kPcieGeneration))
    symptoms.push_back({"its PCIe link runs at generation " + *generation, false, true});
  return symptoms;
}

std::string likely_cause(const Telemetry& telemetry, std::span<const Bound> bounds) {
  std::vector<std::string> causes;
  for (const Symptom& symptom : symptoms_of(telemetry)) {
    if (std::ranges::any_of(bounds, [&](Bound bound) { return symptom.bears_on(bound); }))
      causes.push_back(symptom.text);
  }
  if (!causes.empty()) return fmt::format("Likely cause: {}", fmt::join(causes, "; "));
  if (telemetry.readings.empty()) return "There is no telemetry to say why";
  return fmt::format("Its telemetry shows no cause: look for {}",
                     std::ranges::count(bounds, Bound::kChip) > 0
                         ? "another program on the GPU"
                         : "a busy host, or a rank on the wrong socket");
}

}  // namespace gridmate::jobs::bench
