#pragma once

// A GPU's sensors, through NVIDIA's management library. That comes with the driver, so it is loaded
// at run time, and gridmate builds without its header.

#include <string>

#include "host/bench/telemetry.hpp"

namespace gridmate::jobs::bench {

/// Nothing here throws: what cannot be read is left empty, and the telemetry says why.
class Sensors {
 public:
  explicit Sensors(const std::string& pci_address, const char* library = "libnvidia-ml.so.1");
  Sensors(const Sensors&) = delete;
  Sensors& operator=(const Sensors&) = delete;
  ~Sensors();

  void read(double seconds);
  const Telemetry& telemetry() const { return telemetry_; }

 private:
  bool has(const char* function) const;

  /// Returns whether it succeeded.
  template <class... Arguments>
  bool call(const char* function, Arguments... arguments);

  /// For the functions that take a device, some enums, and where to put a number.
  template <class Number = unsigned, class... Enums>
  std::optional<Number> ask(const char* function, Enums... enums);

  std::optional<double> watts(const char* function);
  std::optional<double> temperature();

  void* library_ = nullptr;  ///< never closed, as it may have threads of its own
  bool started_ = false;
  void* device_ = nullptr;
  Telemetry telemetry_;
};

}  // namespace gridmate::jobs::bench
