#include "host/bench/measure/log.hpp"

#include <fmt/format.h>

namespace gridmate::jobs::bench {

void Log::begin(std::string step) {
  const std::scoped_lock lock(mutex_);
  step_ = std::move(step);
}

void Log::begin(const Unit& unit, std::uint64_t size) {
  const std::scoped_lock lock(mutex_);
  step_ = fmt::format("{} ({})", unit.name, unit.describe(size));
  if (unit.bound == Bound::kPath) step_ += " to " + result_.peer_name;
  work_.unit = unit.name;
  work_.size = size;
}

void Log::begin_memory_check() {
  const std::scoped_lock lock(mutex_);
  step_ = "the check of its memory";
  work_.unit = kMemoryCheck;
  work_.size = 0;
}

void Log::add(const Unit& unit, std::uint64_t size, double rate) {
  const std::scoped_lock lock(mutex_);
  rates_[{&unit, size}].push_back(rate);
}

void Log::add(const MemoryCoverage& pass) {
  const std::scoped_lock lock(mutex_);
  if (pass.checked_bytes > result_.memory.checked_bytes) result_.memory = pass;
}

void Log::set(const Telemetry& telemetry) {
  const std::scoped_lock lock(mutex_);
  result_.telemetry = telemetry;
}

void Log::warn(std::string warning) {
  const std::scoped_lock lock(mutex_);
  result_.warnings.push_back(std::move(warning));
}

void Log::fail(Status status, std::string_view what, std::string_view cause) {
  const std::scoped_lock lock(mutex_);
  if (result_.is_sound()) result_.fail(status, fmt::format("{} in {}: {}", what, step_, cause));
}

void Log::fail(const WrongAnswer& wrong) {
  fail(Status::kWrong, "gave a wrong answer", wrong.what());
  const std::scoped_lock lock(mutex_);
  work_.evidence = *wrong.evidence;
  if (result_.status == Status::kWrong) result_.mistake = work_;
}

DeviceResult Log::result() {
  const std::scoped_lock lock(mutex_);
  DeviceResult result = result_;
  for (const auto& [key, rates] : rates_) {
    result.measurements.push_back(summarise(key.first->name, key.second, rates));
  }
  return result;
}

}  // namespace gridmate::jobs::bench
