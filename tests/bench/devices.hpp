#pragma once

// Made-up results.

#include <fmt/format.h>

#include "host/bench/measure/units.hpp"

namespace gridmate::test {

/// Its rate rises tenfold with each size, so that a comparison across sizes would show.
inline jobs::bench::DeviceResult made_up_gpu(int index, double speed, std::size_t sizes = 3,
                                             const std::string& kind = "big") {
  jobs::bench::DeviceResult device{{fmt::format("node/gpu{}", index), "node", kind,
                                    fmt::format("GPU-{}", index),
                                    fmt::format("0000:{:02}:00.0", index), "13.0", "12.4"}};
  for (const auto& unit : jobs::bench::units()) {
    double rate = speed;
    for (std::size_t rung = 0; unit.is_in_every_run && rung < sizes; ++rung) {
      device.measurements.push_back({std::string(unit.name), unit.sizes[rung], rate, 0.025, 9});
      rate *= 10;
    }
  }
  return device;
}

}  // namespace gridmate::test
