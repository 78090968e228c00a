#include "host/bench/results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gridmate::jobs::bench {
namespace {

double quantile(const std::vector<double>& sorted, double share) {
  const double place = share * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], place - static_cast<double>(below));
}

std::vector<std::string> about(const Identity& device, std::vector<std::string> lines) {
  for (std::string& line : lines) line.insert(0, device.name + ' ');
  return lines;
}

double mebibytes(std::uint64_t bytes) {
  return std::round(static_cast<double>(bytes) / 0x1p20 * 10) / 10;
}

}  // namespace

std::string describe(const MemoryCoverage& memory) {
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
  for (const DeviceResult& device : devices) {
    std::ranges::move(about(device.identity, device.warnings), std::back_inserter(lines));
  }
  return lines;
}

Measurement summarise(std::string_view unit, std::uint64_t size, std::vector<double> rates) {
  std::ranges::sort(rates);
  const double median = quantile(rates, 0.5);
  return {std::string(unit), size, median, (quantile(rates, 0.75) - quantile(rates, 0.25)) / median,
          rates.size()};
}

}  // namespace gridmate::jobs::bench
