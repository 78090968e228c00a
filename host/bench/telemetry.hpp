#pragma once

// What a GPU's sensors showed while it worked, and what follows from that.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gridmate::jobs::bench {

/// The value that `share` of some values lie below. There is at least one.
inline double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const std::size_t above = std::min(below + 1, values.size() - 1);
  return std::lerp(values[below], values[above], place - static_cast<double>(below));
}

enum Gauge : std::uint8_t {
  kSmClock,
  kMemoryClock,
  kTemperature,
  kPower,
  kPowerLimit,
  kPcieWidth,
  kPcieGeneration,
  kCorrectedErrors,
  kUncorrectedErrors,
};

struct GaugeNames {
  std::string_view key;  ///< in the JSON file
  std::string_view title;
  std::string_view unit;
  std::string_view metric;  ///< for Prometheus, which wants base units
  double to_base_unit = 1;
};

/// In the order of Gauge.
inline constexpr std::array<GaugeNames, 9> kGauges{{
    {"sm_clock_mhz", "SM clock", "MHz", "sm_clock_hertz", 1e6},
    {"memory_clock_mhz", "memory clock", "MHz", "memory_clock_hertz", 1e6},
    {"temperature_c", "temperature", "°C", "temperature_celsius"},
    {"power_w", "power", "W", "power_watts"},
    {"power_limit_w", "power limit", "W", "power_limit_watts"},
    {"pcie_width", "PCIe width", "lanes", "pcie_lanes"},
    {"pcie_generation", "PCIe generation", "", "pcie_generation"},
    {"ecc_corrected", "corrected ECC errors", "", "ecc_corrected_errors"},
    {"ecc_uncorrected", "uncorrected ECC errors", "", "ecc_uncorrected_errors"},
}};

/// One of the reasons that a driver gives for a low clock.
struct Throttle {
  std::uint64_t bits;  ///< NVML's, which saved results hold too
  std::string_view key;
  std::string_view cause;
  bool is_defect;  ///< a healthy GPU under load may well be at its power limit
};

inline constexpr std::array<Throttle, 6> kThrottles{{
    {0x20 | 0x40, "thermal", "heat", true},
    {0x80, "power_brake", "the power supply's brake", true},
    {0x8, "hardware", "a hardware slowdown", true},
    {0x4, "power_cap", "its power limit", false},
    {0x2 | 0x10 | 0x100, "setting", "a clock setting", false},
    {0x200 | 0x400, "policy", "a limit of its board", false},
}};

/// A value is empty where the GPU has no such sensor, or it failed.
using Gauges = std::array<std::optional<double>, kGauges.size()>;

struct Reading {
  double seconds = 0;  ///< since the device's start
  Gauges values{};
  std::optional<std::uint64_t> throttles{};
};

struct Telemetry {
  std::vector<Reading> readings;
  Gauges nominal{};     ///< the highest clocks and link, and the default power limit
  std::string trouble;  ///< why some or all of it is missing

  /// Those that were read, in the order of time.
  std::vector<double> series(Gauge gauge) const;

  /// The median of a clock or the power; the highest of the others.
  std::optional<double> typical(Gauge gauge) const;

  /// Of the readings that say anything of throttles. Empty if none does.
  std::optional<double> share_with(const Throttle& throttle) const;
};

}  // namespace gridmate::jobs::bench
