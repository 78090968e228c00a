#include "host/bench/telemetry.hpp"

#include <algorithm>

namespace gridmate::jobs::bench {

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

}  // namespace gridmate::jobs::bench
