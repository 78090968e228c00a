#include "host/bench/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "host/system/wording.hpp"

namespace gridmate::jobs::bench {
namespace {

std::vector<std::string> about(const Identity& device, std::vector<std::string> lines) {
  for (std::string& line : lines) line.insert(0, device.name + ' ');
  return lines;
}

std::string first_of(const std::vector<std::string>& names, std::string_view other) {
  return names[0] + (names.size() > 1 ? " and " + system::counted(names.size() - 1, other) : "");
}

double mebibytes(std::uint64_t bytes) {
  return std::round(static_cast<double>(bytes) / 0x1p20 * 10) / 10;
}

}  // namespace

std::string describe(const MemoryCoverage& memory) {
  if (memory.free_bytes == 0) return fmt::format("{:g} MiB", mebibytes(memory.checked_bytes));
  return fmt::format("{:g} of {:g} MiB", mebibytes(memory.checked_bytes),
                     mebibytes(memory.free_bytes));
}

std::vector<std::string> DeviceResult::findings() const { return about(identity, problems); }

const Measurement* DeviceResult::find(std::string_view unit, std::uint64_t size) const {
  const auto found = std::ranges::find_if(
      measurements, [&](const Measurement& one) { return one.size == size && one.unit == unit; });
  return found == measurements.end() ? nullptr : &*found;
}

std::uint64_t DeviceResult::largest_size(std::string_view unit) const {
  std::uint64_t largest = 0;
  for (const Measurement& one : measurements) {
    if (one.unit == unit) largest = std::max(largest, one.size);
  }
  return largest;
}

std::vector<std::string> Results::findings() const {
  std::vector<std::string> lines = problems;
  for (const DeviceResult& device : devices) {
    std::ranges::move(device.findings(), std::back_inserter(lines));
  }
  return lines;
}

std::vector<std::string> Results::warnings() const {
  std::vector<std::string> lines = doubts;
  std::map<std::string, std::vector<std::string>> unread;  // a whole cluster may lack NVML
  for (const DeviceResult& device : devices) {
    std::ranges::move(about(device.identity, device.warnings), std::back_inserter(lines));
    const std::string& trouble = device.telemetry.trouble;
    if (!trouble.empty()) unread[trouble].push_back(device.identity.name);
  }
  for (const auto& [trouble, names] : unread) {
    lines.push_back(
        fmt::format("telemetry is missing for {}: {}", first_of(names, "other GPU"), trouble));
  }
  return lines;
}

RunName Results::name() const {
  std::set<std::string> hosts;
  for (const DeviceResult& device : devices) hosts.insert(device.identity.host);
  std::string text = system::counted(devices.size(), "device");
  if (!hosts.empty()) text += " on " + first_of({hosts.begin(), hosts.end()}, "other host");
  return {file, started, program_version, text};
}

Measurement summarise(std::string_view unit, std::uint64_t size, const std::vector<double>& rates) {
  const double median = quantile(rates, 0.5);
  return {std::string(unit), size, median, (quantile(rates, 0.75) - quantile(rates, 0.25)) / median,
          rates.size()};
}

}  // namespace gridmate::jobs::bench
