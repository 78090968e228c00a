#pragma once

#include <map>
#include <mutex>

#include "host/bench/measure/bench_devices.hpp"

namespace gridmate::jobs::bench {

/// What a device has done so far. It can be read while the device's thread hangs.
class Log {
 public:
  explicit Log(const BenchDevice& bench_device)
      : result_(bench_device.result), work_(bench_device.setting) {}

  /// `step` completes "hung in ...".
  void begin(std::string step);
  void begin(const Unit& unit, std::uint64_t size);
  void begin_memory_check();

  void add(const Unit& unit, std::uint64_t size, double rate);
  void add(const MemoryCoverage& pass);
  void set(const Telemetry& telemetry);
  void warn(std::string warning);

  /// Only the first failure counts: any other follows from it.
  void fail(Status status, std::string_view what, std::string_view cause);
  void fail(const WrongAnswer& wrong);

  DeviceResult result();

 private:
  std::mutex mutex_;
  DeviceResult result_;
  Mistake work_;
  std::string step_ = "its start";
  std::map<std::pair<const Unit*, std::uint64_t>, std::vector<double>> rates_;
};

}  // namespace gridmate::jobs::bench
