#pragma once

// The parts of the page. Each chart is a table, so it grows downwards with the cluster.

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "host/bench/verdict.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::jobs::bench::page {

/// Any bytes as text, which may also stand in an attribute.
inline std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : system::printable(text)) {
    const bool markup = std::string_view("&<>\"'").find(c) != std::string_view::npos;
    html += markup ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return html;
}

inline std::string_view bad_if(bool bad) { return bad ? R"( class="bad")" : ""; }

/// A share of a track's width, kept within it.
inline std::string position(double share) {
  return fmt::format("{:.1f}%", share > 0 ? 100 * std::min(share, 1.0) : 0);
}

/// A mark of a scale.
struct Tick {
  double share;
  std::string value;
};

inline std::string scale(const std::vector<Tick>& ticks) {
  std::string marks;
  for (const auto& [share, value] : ticks) {
    const std::string_view inner = share < 1 ? "middle" : "end";
    marks += fmt::format(
        R"(<line x1="{0}" x2="{0}" y1="12" y2="16"/><text x="{0}" y="9" text-anchor="{1}">{2}</text>)",
        position(share), share > 0 ? inner : "start", value);
  }
  return fmt::format(R"(<svg class="scale">{}<line x2="100%" y1="16" y2="16"/></svg>)", marks);
}

/// A device's dot on a track.
inline std::string dot(double share, bool bad, const Identity& device, std::string_view value) {
  return fmt::format(R"(<circle{} cx="{}" cy="6" r="4"><title>{}: {}</title></circle>)",
                     bad_if(bad), position(share), escaped(device.name), value);
}

/// These two take HTML.
inline std::string row(std::string_view heading, const std::vector<std::string>& cells) {
  std::string html = fmt::format("<tr><th>{}</th>", heading);
  for (const std::string& cell : cells) html += "<td>" + cell + "</td>";
  return html + "</tr>\n";
}

inline std::string table(const std::vector<std::string>& heads, std::string_view rows) {
  std::string html;
  for (const std::string& head : heads) html += "<th>" + head + "</th>";
  return fmt::format("<table><thead><tr><th></th>{}</tr></thead><tbody>\n{}</tbody></table>\n",
                     html, rows);
}

inline std::string section(std::string_view title, std::string_view legend, std::string_view body) {
  return fmt::format("<section><h2>{}</h2>\n<p>{}</p>\n{}</section>\n", title, legend, body);
}

inline bool has_failed(const DeviceResult& device) { return device.status != Status::kOk; }

/// Devices that share a host or a kind, as places in the results.
struct Places {
  std::string name;
  std::vector<std::size_t> places;
};

/// In the order of the ranks.
inline std::vector<Places> grouped_by(const Results& results, std::string Identity::*key) {
  std::vector<Places> groups;
  for (std::size_t place = 0; place < results.devices.size(); ++place) {
    const std::string& name = results.devices[place].identity.*key;
    auto group = std::ranges::find(groups, name, &Places::name);
    if (group == groups.end()) group = groups.insert(group, {name});
    group->places.push_back(place);
  }
  return groups;
}

inline auto failures_in(const Results& results, const Places& node) {
  return std::ranges::count_if(
      node.places, [&](std::size_t place) { return has_failed(results.devices[place]); });
}

/// Those with a failed device come first.
inline std::vector<Places> nodes_of(const Results& results) {
  std::vector<Places> nodes = grouped_by(results, &Identity::host);
  std::stable_partition(nodes.begin(), nodes.end(),
                        [&](const Places& node) { return failures_in(results, node) > 0; });
  return nodes;
}

/// Its name, and how many of its devices failed.
inline std::string node_heading(const Results& results, const Places& node) {
  const auto failed = failures_in(results, node);
  if (failed == 0) return escaped(node.name);
  return fmt::format(R"({} <b class="bad">{} of {} failed</b>)", escaped(node.name), failed,
                     node.places.size());
}

// The charts.
std::string rates_by_node(const Results& results, const Scores& scores);
std::string rates_by_size(const Results& results, const Scores& scores);
std::string rates_by_device(const Results& results, const Scores& scores);
std::string sensors_by_node(const Results& results);  ///< empty if no device has readings
std::string sensors_over_time(const Telemetry& telemetry);

}  // namespace gridmate::jobs::bench::page
