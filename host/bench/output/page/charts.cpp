#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "host/bench/measure/units.hpp"
#include "host/bench/output/page/html.hpp"
#include "host/system/wording.hpp"

namespace gridmate::jobs::bench::page {
namespace {

/// The ratio at the right edge of a track.
constexpr double kWidestRatio = 1.25;

/// More devices that have passed than this are folded away.
constexpr std::size_t kMostShownUnasked = 16;

std::string at_ratio(double ratio) { return position(ratio / kWidestRatio); }

/// The lower of its two comparisons, if it has any.
std::optional<double> ratio_of(const UnitScore& score) {
  std::optional<double> lowest;
  for (const std::optional<Comparison>& comparison : {score.with_peers, score.with_old}) {
    if (comparison && (!lowest || comparison->ratio() < *lowest)) lowest = comparison->ratio();
  }
  return lowest;
}

std::string device_heading(const DeviceResult& device) {
  const Identity& identity = device.identity;
  std::string details = identity.kind;
  if (identity.is_gpu()) {
    details += fmt::format(", {}, driver {}, {}", identity.pci_address, identity.driver_version,
                           identity.uuid);
  }
  if (device.memory.checked_bytes > 0) details += ", checked " + describe(device.memory);
  if (!device.peer_name.empty()) details += ", copies to " + device.peer_name;
  return fmt::format("{} <b{}>{}</b>{}<small>{}</small>", escaped(identity.name),
                     bad_if(has_failed(device)), name_of(device.status),
                     device.too_noisy ? ", too noisy to tell" : "", escaped(details));
}

/// Charts with a column for each unit that some device has done.
class RateCharts {
 public:
  RateCharts(const Results& results, const Scores& scores) : results_(results), scores_(scores) {
    for (std::size_t unit = 0; unit < units().size(); ++unit) {
      const auto has_it = [&](const DeviceResult& one) {
        return one.largest_size(units()[unit].name) > 0;
      };
      if (std::ranges::any_of(results.devices, has_it)) columns_.push_back(unit);
    }
  }

  std::size_t width() const { return columns_.size(); }

  template <class Cell>
  std::vector<std::string> cells(const Cell& cell) const {
    std::vector<std::string> all(columns_.size());
    std::ranges::transform(columns_, all.begin(), cell);
    return all;
  }

  std::string of_ratios(std::string_view rows) const {
    const std::string percents =
        scale({{0, "0"}, {0.5 / kWidestRatio, "50"}, {1 / kWidestRatio, "100%"}});
    return table(
        cells([&](std::size_t unit) { return std::string(units()[unit].name) + percents; }), rows);
  }

  std::string ladder(const Places& kind, const Unit& unit) const {
    std::vector<Measurement> rungs;
    for (const std::uint64_t size : unit.sizes) {
      std::vector<double> rates;
      for (const std::size_t place : kind.places) {
        const Measurement* one = results_.devices[place].find(unit.name, size);
        if (one != nullptr) rates.push_back(one->median);
      }
      if (!rates.empty()) rungs.push_back(summarise(unit.name, size, rates));
    }
    if (rungs.empty()) return "";
    const double best = std::ranges::max(rungs, {}, &Measurement::median).median;
    std::string html = scale({{0, "0"}, {1, system::abbreviated(best) + "/s"}});
    for (const Measurement& rung : rungs) {
      html += fmt::format(R"(<svg><rect width="{}" height="12"/></svg>{}<small>{}</small>)",
                          position(rung.median / best), unit.describe_rate(rung.median),
                          unit.describe(rung.size));
    }
    return html;
  }

  std::string dots(const Places& node, std::size_t unit) const {
    std::string marks;
    for (const std::size_t place : node.places) {
      const UnitScore& score = scores_[place][unit];
      if (!score.shown || !results_.devices[place].is_sound()) continue;
      marks +=
          dot(ratio_of(score).value_or(1) / kWidestRatio, score.slow,
              results_.devices[place].identity, units()[unit].describe_rate(score.shown->median));
    }
    return track(marks);
  }

  std::string bar(std::size_t place, std::size_t index) const {
    const UnitScore& score = scores_[place][index];
    const Unit& unit = units()[index];
    if (!score.shown) return "<small>not measured</small>";
    const Measurement& shown = *score.shown;
    if (!results_.devices[place].is_sound()) {
      return fmt::format("{}<small>{}, until it failed</small>", unit.describe_rate(shown.median),
                         unit.describe(shown.size));
    }
    const double end = ratio_of(score).value_or(1);
    const std::string marks = fmt::format(
        R"(<rect{} width="{}" height="12"/><line class="spread" x1="{}" x2="{}" y1="6" y2="6"/>)",
        bad_if(score.slow), at_ratio(end), at_ratio(end * (1 - shown.spread / 2)),
        at_ratio(end * (1 + shown.spread / 2)));
    std::string notes =
        fmt::format("{}<br>spread {:.1f}%", unit.describe(shown.size), 100 * shown.spread);
    if (score.with_peers)
      notes += fmt::format("<br>{:.0f}% of its kind", 100 * score.with_peers->ratio());
    if (score.with_old)
      notes += fmt::format("<br>{:.0f}% of the old run", 100 * score.with_old->ratio());
    return fmt::format("{}<span{}>{}</span><small>{}</small>", track(marks), bad_if(score.slow),
                       unit.describe_rate(shown.median), notes);
  }

 private:
  std::string track(const std::string& marks) const {
    return fmt::format(R"(<svg>{0}<line x1="{1}" x2="{1}" y1="-3" y2="15"/>)"
                       R"(<line class="limit" x1="{2}" x2="{2}" y1="-3" y2="15"/></svg>)",
                       marks, at_ratio(1), at_ratio(1 - results_.tolerance));
  }

  const Results& results_;
  const Scores& scores_;
  std::vector<std::size_t> columns_;
};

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

std::string rates_by_node(const Results& results, const Scores& scores) {
  const RateCharts charts(results, scores);
  std::string rows;
  for (const Places& node : nodes_of(results))
    rows += row(node_heading(results, node),
                charts.cells([&](std::size_t unit) { return charts.dots(node, unit); }));
  return section("By node", "A dot for each device, on the scale of the chart by device.",
                 charts.of_ratios(rows));
}

std::string rates_by_size(const Results& results, const Scores& scores) {
  const RateCharts charts(results, scores);
  std::string rows;
  for (const Places& kind : grouped_by(results, &Identity::kind)) {
    if (kind.name.empty()) continue;
    rows += row(fmt::format("{} × {}", kind.places.size(), escaped(kind.name)),
                charts.cells([&](std::size_t unit) { return charts.ladder(kind, units()[unit]); }));
  }
  const auto heads = charts.cells([](std::size_t unit) { return std::string(units()[unit].name); });
  return section("By size", "The median rate of each kind of device, at each size that it reached.",
                 table(heads, rows));
}

std::string rates_by_device(const Results& results, const Scores& scores) {
  const RateCharts charts(results, scores);
  std::string failed;
  std::string passed;
  std::size_t passes = 0;
  for (std::size_t place = 0; place < results.devices.size(); ++place) {
    const DeviceResult& device = results.devices[place];
    std::string& rows = has_failed(device) ? failed : passed;
    if (!has_failed(device)) ++passes;
    rows += row(device_heading(device),
                charts.cells([&](std::size_t unit) { return charts.bar(place, unit); }));
    if (device.telemetry.readings.empty()) continue;
    rows +=
        fmt::format(R"(<tr class="sensors"><th></th><td colspan="{}">{}</td></tr>)",
                    std::max<std::size_t>(charts.width(), 1), sensors_over_time(device.telemetry));
  }
  const std::string body =
      passes <= kMostShownUnasked
          ? charts.of_ratios(failed + passed)
          : fmt::format("{}<details><summary>The {} devices that passed</summary>{}</details>",
                        failed.empty() ? "" : charts.of_ratios(failed), passes,
                        charts.of_ratios(passed));
  return section(
      "By device",
      "Failed devices first. 100% is the rate that a device is held to, by others of its "
      "kind or by the old run, or else its own. The dashed line is the tolerance, and the "
      "stroke at the end of a bar is as wide as the spread. Red marks under a GPU's clock are "
      "readings with heat or a hardware slowdown.",
      body);
}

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
