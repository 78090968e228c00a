#pragma once

#include <functional>

#include "host/bench/measure/subjects.hpp"

namespace gridmate::jobs::bench {

struct Regimen {
  double seconds = 30;  ///< for all units together. Each is sampled three times however short it is
  double patience = 60;  ///< the seconds without an answer after which a device has hung
  bool burn_in = false;  ///< also fill and check the memory
};

/// Repeats all units on one device until the time is up or the device fails, and keeps what was
/// measured until then. Throws only what `while_waiting` does, which is called a few times a
/// second.
DeviceResult measure(
    const Subject& subject, const Regimen& regimen,
    const std::function<void()>& while_waiting = [] {});

/// Likewise adds the copies to its peer to what `subject` has done, in a small part of the time.
DeviceResult measure_path(const Subject& subject, const Regimen& regimen,
                          const std::function<void()>& while_waiting);

/// Likewise does only the work of a wrong answer, over and over.
DeviceResult repeat(const Subject& subject, const Mistake& mistake, const Regimen& regimen,
                    const std::function<void()>& while_waiting);

}  // namespace gridmate::jobs::bench
