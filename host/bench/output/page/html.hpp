#pragma once

// The parts of the page. Each chart is a table, so it grows downwards with the cluster.

#include <string>
#include <string_view>
#include <vector>

#include "host/bench/verdict.hpp"

namespace gridmate::jobs::bench::page {

/// Any bytes as text, which may also stand in an attribute.
std::string escaped(std::string_view text);

std::string_view bad_if(bool bad);

/// A share of a track's width, kept within it.
std::string position(double share);

/// A mark of a scale.
struct Tick {
  double share;
  std::string value;
};

std::string scale(const std::vector<Tick>& ticks);

/// A device's dot on a track.
std::string dot(double share, bool bad, const Identity& device, std::string_view value);

/// These two take HTML.
std::string row(std::string_view heading, const std::vector<std::string>& cells);
std::string table(const std::vector<std::string>& heads, std::string_view rows);

std::string section(std::string_view title, std::string_view legend, std::string_view body);

inline bool has_failed(const DeviceResult& device) { return device.status != Status::kOk; }

/// Devices that share a host or a kind, as places in the results.
struct Places {
  std::string name;
  std::vector<std::size_t> places;
};

/// In the order of the ranks.
std::vector<Places> grouped_by(const Results& results, std::string Identity::*key);

/// Those with a failed device come first.
std::vector<Places> nodes_of(const Results& results);

/// Its name, and how many of its devices failed.
std::string node_heading(const Results& results, const Places& node);

// The charts.
std::string rates_by_node(const Results& results, const Scores& scores);
std::string rates_by_size(const Results& results, const Scores& scores);
std::string rates_by_device(const Results& results, const Scores& scores);
std::string sensors_by_node(const Results& results);  ///< empty if no device has readings
std::string sensors_over_time(const Telemetry& telemetry);

}  // namespace gridmate::jobs::bench::page
