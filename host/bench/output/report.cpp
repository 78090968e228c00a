// Each chart is a table with a column for each unit, so it grows downwards with the cluster.

#include "host/bench/output/report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/bench/measure/units.hpp"
#include "host/bench/output/report_style.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::jobs::bench {
namespace {

/// The ratio at the right edge of a track.
constexpr double kWidestRatio = 1.25;

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : system::printable(text)) {
    const bool markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    html += markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

std::string_view bad_if(bool bad) { return bad ? R"( class="bad")" : ""; }

std::string position(double ratio) {
  return fmt::format("{:.1f}%", 100 * std::clamp(ratio / kWidestRatio, 0.0, 1.0));
}

/// The lower of its two comparisons, if it has any.
std::optional<double> ratio_of(const Standing& standing) {
  std::optional<double> lowest;
  for (const std::optional<Comparison>& comparison : {standing.with_peers, standing.with_old}) {
    if (comparison && (!lowest || comparison->ratio() < *lowest)) lowest = comparison->ratio();
  }
  return lowest;
}

/// `cell(index)` gives what stands under each unit.
template <class Cell>
std::string row(const std::string& heading, const Cell& cell) {
  std::string html = "<tr><th>" + heading + "</th>";
  for (std::size_t index = 0; index < units().size(); ++index) {
    html += "<td>" + cell(index) + "</td>";
  }
  return html + "</tr>\n";
}

std::string chart(std::string_view title, std::string_view legend, const std::string& rows) {
  std::string heads;
  for (const Unit& unit : units()) heads += fmt::format("<th>{}</th>", unit.name);
  return fmt::format(
      "<h2>{}</h2>\n<p>{}</p>\n<table><thead><tr><th></th>{}</tr></thead><tbody>\n{}"
      "</tbody></table>\n",
      title, legend, heads, rows);
}

class Page {
 public:
  Page(const Results& results, const Standings& standings)
      : results_(results), standings_(standings) {}

  std::string summary() const {
    const std::vector<std::string> findings = results_.findings();
    std::string items;
    for (const std::string& line : findings) items += "<li>" + escaped(line) + "</li>\n";
    for (const std::string& line : results_.warnings()) {
      items += "<li>Warning: " + escaped(line) + "</li>\n";
    }
    return fmt::format(
        "<h1>gridmate bench: <span{}>{}</span></h1>\n"
        "<p>Devices: {}, of which {} failed · nodes: {} · {} of {:.0f} s from {} · tolerance {:g}% "
        "· gridmate {}, work version {}</p>\n<ul>{}</ul>\n",
        bad_if(!findings.empty()), findings.empty() ? "passed" : "failed", results_.devices.size(),
        std::ranges::count_if(results_.devices, has_failed), grouped_by(&Identity::host).size(),
        results_.burn_in ? "burn-in" : "run", results_.seconds, escaped(results_.started),
        100 * results_.tolerance, escaped(results_.program_version), kWorkVersion, items);
  }

  std::string by_kind() const {
    std::string rows;
    for (const Group& group : grouped_by(&Identity::kind)) {
      if (group.name.empty()) continue;
      rows += row(fmt::format("{} × {}", group.places.size(), escaped(group.name)),
                  [&](std::size_t unit) { return ladder(group.places, units()[unit]); });
    }
    return chart("By size", "The median rate of each kind of device, at each size that it reached.",
                 rows);
  }

  std::string by_node() const {
    std::string rows;
    for (const Group& group : grouped_by(&Identity::host)) {
      const auto failed = std::ranges::count_if(
          group.places, [&](std::size_t place) { return has_failed(results_.devices[place]); });
      const std::string heading =
          failed == 0 ? escaped(group.name)
                      : fmt::format(R"({} <b class="bad">{} of {} failed</b>)", escaped(group.name),
                                    failed, group.places.size());
      rows += row(heading, [&](std::size_t unit) { return dots(group.places, unit); });
    }
    return chart("By node",
                 "A dot for each device. The solid line is the rate that it is held to, by others "
                 "of its kind or by the old run, and the dashed line is the tolerance. A device "
                 "with nothing to compare with stands on the solid line.",
                 rows);
  }

  std::string by_device() const {
    std::string rows;
    for (const bool failed : {true, false}) {
      for (std::size_t place = 0; place < results_.devices.size(); ++place) {
        if (has_failed(results_.devices[place]) != failed) continue;
        rows += row(heading_of(results_.devices[place]),
                    [&](std::size_t unit) { return bar(place, unit); });
      }
    }
    return chart("By device",
                 "On the same scale, failed devices first. The stroke at the end of a bar is as "
                 "wide as the spread.",
                 rows);
  }

 private:
  using Places = std::vector<std::size_t>;

  struct Group {
    std::string name;
    Places places;
  };

  static bool has_failed(const DeviceResult& device) { return device.status != Status::kOk; }

  /// In the order of the ranks.
  std::vector<Group> grouped_by(std::string Identity::*key) const {
    std::vector<Group> groups;
    for (std::size_t place = 0; place < results_.devices.size(); ++place) {
      const std::string& name = results_.devices[place].identity.*key;
      auto group = std::ranges::find(groups, name, &Group::name);
      if (group == groups.end()) group = groups.insert(group, {name});
      group->places.push_back(place);
    }
    return groups;
  }

  static std::string heading_of(const DeviceResult& device) {
    const Identity& identity = device.identity;
    std::string details = identity.kind;
    if (identity.is_gpu()) {
      details += fmt::format(", {}, driver {}, {}", identity.pci_address, identity.driver_version,
                             identity.uuid);
    }
    if (device.memory.checked_bytes > 0) details += ", checked " + describe(device.memory);
    return fmt::format("{} <b{}>{}</b><small>{}</small>", escaped(identity.name),
                       bad_if(has_failed(device)), name_of(device.status), escaped(details));
  }

  std::string ladder(const Places& places, const Unit& unit) const {
    std::vector<Measurement> rungs;
    for (const std::uint64_t size : unit.sizes) {
      std::vector<double> rates;
      for (const std::size_t place : places) {
        const Measurement* one = results_.devices[place].find(unit.name, size);
        if (one != nullptr) rates.push_back(one->median);
      }
      if (!rates.empty()) rungs.push_back(summarise(unit.name, size, rates));
    }
    std::string html;
    for (const Measurement& rung : rungs) {
      const double best = std::ranges::max(rungs, {}, &Measurement::median).median;
      html += fmt::format(R"(<svg><rect width="{:.1f}%" height="12"/></svg>{}<small>{}</small>)",
                          100 * rung.median / best, unit.describe_rate(rung.median),
                          unit.describe(rung.size));
    }
    return html;
  }

  std::string track(const std::string& marks) const {
    return fmt::format(R"(<svg>{0}<line x1="{1}" x2="{1}" y1="-3" y2="15"/>)"
                       R"(<line class="limit" x1="{2}" x2="{2}" y1="-3" y2="15"/></svg>)",
                       marks, position(1), position(1 - results_.tolerance));
  }

  std::string dots(const Places& places, std::size_t unit) const {
    std::string marks;
    for (const std::size_t place : places) {
      const Standing& standing = standings_[place][unit];
      if (!standing.shown || !results_.devices[place].is_sound()) continue;
      marks += fmt::format(R"(<circle{} cx="{}" cy="6" r="4"><title>{}: {}</title></circle>)",
                           bad_if(standing.slow), position(ratio_of(standing).value_or(1)),
                           escaped(results_.devices[place].identity.name),
                           units()[unit].describe_rate(standing.shown->median));
    }
    return track(marks);
  }

  std::string bar(std::size_t place, std::size_t index) const {
    const Standing& standing = standings_[place][index];
    const Unit& unit = units()[index];
    if (!standing.shown) return "<small>not measured</small>";
    const Measurement& shown = *standing.shown;
    if (!results_.devices[place].is_sound()) {
      return fmt::format("{}<small>{}, until it failed</small>", unit.describe_rate(shown.median),
                         unit.describe(shown.size));
    }
    const std::optional<double> ratio = ratio_of(standing);
    const double end = ratio.value_or(1);
    const std::string marks = fmt::format(
        R"(<rect{} width="{}" height="12"/><line class="spread" x1="{}" x2="{}" y1="6" y2="6"/>)",
        bad_if(standing.slow), position(end), position(end * (1 - shown.spread / 2)),
        position(end * (1 + shown.spread / 2)));
    return fmt::format("{}<span{}>{}{}</span><small>{}<br>spread {:.1f}%</small>", track(marks),
                       bad_if(standing.slow), unit.describe_rate(shown.median),
                       ratio ? fmt::format(", {:.0f}%", 100 * *ratio) : "",
                       unit.describe(shown.size), 100 * shown.spread);
  }

  const Results& results_;
  const Standings& standings_;
};

}  // namespace

std::string to_html(const Results& results, const Standings& standings) {
  const Page page(results, standings);
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>gridmate bench</title>
<style>{}</style>
</head>
<body>
{}{}{}{}</body>
</html>
)",
                     kReportStyle, page.summary(), page.by_node(), page.by_kind(),
                     page.by_device());
}

}  // namespace gridmate::jobs::bench
