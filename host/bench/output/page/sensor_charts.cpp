#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "host/bench/output/page/html.hpp"

namespace gridmate::jobs::bench::page {
namespace {

constexpr std::array kChartedOverTime{kSmClock, kMemoryClock, kTemperature, kPower};
constexpr std::array kChartedByNode{kSmClock,   kMemoryClock,     kTemperature,      kPower,
                                    kPcieWidth, kCorrectedErrors, kUncorrectedErrors};

std::string with_unit(double value, Gauge gauge) {
  const std::string_view unit = kGauges[gauge].unit;
  return fmt::format("{:.0f}{}{}", value, unit.empty() ? "" : " ", unit);
}

/// The end of a scale that starts at 0. Devices of one kind get the same.
double top_of_scale(const Telemetry& telemetry, Gauge gauge) {
  constexpr double kHot = 100;
  double top = telemetry.nominal[gauge == kPower ? kPowerLimit : gauge].value_or(
      gauge == kTemperature ? kHot : 1);
  for (const double value : telemetry.series(gauge)) top = std::max(top, value);
  return std::ceil(std::max(top, 1.0));
}

bool has_defect(const Reading& reading) {
  return std::ranges::any_of(kThrottles, [&](const Throttle& throttle) {
    return throttle.is_defect && (reading.throttles.value_or(0) & throttle.bits) != 0;
  });
}

std::string plot(const Telemetry& telemetry, Gauge gauge) {
  const std::optional<double> typical = telemetry.typical(gauge);
  if (!typical) return "";
  const double top = top_of_scale(telemetry, gauge);
  const double end = std::max(telemetry.readings.back().seconds, 1e-3);
  std::string points;
  std::string throttled;
  for (const Reading& reading : telemetry.readings) {
    const double x = 100 * reading.seconds / end;
    if (const std::optional<double>& value = reading.values[gauge])
      points += fmt::format("{:.1f},{:.0f} ", x, 100 - 100 * std::max(*value, 0.0) / top);
    if (gauge == kSmClock && has_defect(reading)) throttled += fmt::format("M{:.1f} 85v15", x);
  }
  return fmt::format(
      R"(<figure><figcaption>{}: {}</figcaption><div class="y"><i>{:.0f}</i><i>0</i></div>)"
      R"(<svg viewBox="0 0 100 100" preserveAspectRatio="none"><polyline points="{}"/><path d="{}"/></svg>)"
      R"(<div class="x"><i>0</i><i>{:.3g} s</i></div></figure>)",
      kGauges[gauge].title, with_unit(*typical, gauge), top, points, throttled, end);
}

/// What changes too seldom for a chart.
std::string facts(const Telemetry& telemetry) {
  std::vector<std::string> lines;
  for (const Gauge gauge :
       {kPowerLimit, kPcieWidth, kPcieGeneration, kCorrectedErrors, kUncorrectedErrors}) {
    const std::optional<double> value = telemetry.typical(gauge);
    if (!value) continue;
    const std::optional<double>& nominal = telemetry.nominal[gauge];
    lines.push_back(
        fmt::format("{}: {}", kGauges[gauge].title,
                    nominal ? fmt::format("{:.0f} of {}", *value, with_unit(*nominal, gauge))
                            : with_unit(*value, gauge)));
  }
  for (const Throttle& throttle : kThrottles) {
    const double share = telemetry.share_with(throttle).value_or(0);
    if (share == 0) continue;
    lines.push_back(fmt::format("<span{}>held back by {}: {:.0f}% of the readings</span>",
                                bad_if(throttle.is_defect), throttle.cause, 100 * share));
  }
  return fmt::format("<small>{}</small>", fmt::join(lines, "<br>"));
}

std::string gauge_dots(const Results& results, const Places& node, Gauge gauge, double top) {
  std::string marks;
  for (const std::size_t place : node.places) {
    const DeviceResult& device = results.devices[place];
    if (const std::optional<double> value = device.telemetry.typical(gauge))
      marks += dot(*value / top, has_failed(device), device.identity, with_unit(*value, gauge));
  }
  return "<svg>" + marks + "</svg>";
}

}  // namespace

std::string sensors_over_time(const Telemetry& telemetry) {
  std::string html;
  for (const Gauge gauge : kChartedOverTime) html += plot(telemetry, gauge);
  return "<div>" + html + facts(telemetry) + "</div>";
}

std::string sensors_by_node(const Results& results) {
  const auto has_none = [](const DeviceResult& device) {
    return device.telemetry.readings.empty();
  };
  if (std::ranges::all_of(results.devices, has_none)) return "";
  std::vector<std::string> heads;
  std::array<double, kGauges.size()> tops{};
  for (const Gauge gauge : kChartedByNode) {
    for (const DeviceResult& device : results.devices)
      tops[gauge] = std::max(tops[gauge], top_of_scale(device.telemetry, gauge));
    heads.push_back(std::string(kGauges[gauge].title) +
                    scale({{0, "0"}, {1, with_unit(tops[gauge], gauge)}}));
  }
  std::string rows;
  for (const Places& node : nodes_of(results)) {
    std::vector<std::string> cells(kChartedByNode.size());
    std::ranges::transform(kChartedByNode, cells.begin(), [&](Gauge gauge) {
      return gauge_dots(results, node, gauge, tops[gauge]);
    });
    rows += row(node_heading(results, node), cells);
  }
  return section("Sensors by node",
                 "A dot for each GPU, red if it failed: the median of its clocks and power, and "
                 "the highest of the rest.",
                 table(heads, rows));
}

}  // namespace gridmate::jobs::bench::page
