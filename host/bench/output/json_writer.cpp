#include <fmt/format.h>

#include <algorithm>

#include "host/bench/measure/units.hpp"
#include "host/bench/output/json.hpp"
#include "host/formats/output/escape.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::jobs::bench {
namespace {

/// Null if it is empty.
std::string text(std::string_view bytes) {
  if (bytes.empty()) return "null";
  ByteBuffer utf8;
  system::append_as_utf8(bytes, utf8);
  return '"' + formats::JsonEscape()(utf8.view()) + '"';
}

/// An array with a value on each line, for a field that stands `indent` columns in.
template <class Value, class Write>
std::string array(const std::vector<Value>& values, const Write& write, std::size_t indent) {
  if (values.empty()) return "[]";
  std::vector<std::string> items(values.size());
  std::ranges::transform(values, items.begin(), write);
  const std::string line = '\n' + std::string(indent, ' ');
  return fmt::format("[{0}  {1}{0}]", line, fmt::join(items, ',' + line + "  "));
}

std::string measurement_json(const Measurement& one) {
  return fmt::format(
      R"({{"unit": {}, "size": {}, "median": {:.6g}, "spread": {:.4f}, "samples": {}}})",
      text(one.unit), one.size, one.median, one.spread, one.samples);
}

std::string device_json(const DeviceResult& device) {
  const Identity& identity = device.identity;
  return fmt::format(R"({{
      "name": {},
      "host": {},
      "kind": {},
      "uuid": {},
      "pci_address": {},
      "driver_version": {},
      "runtime_version": {},
      "status": {},
      "problems": {},
      "warnings": {},
      "memory_checked": {},
      "measurements": {}
    }})",
                     text(identity.name), text(identity.host), text(identity.kind),
                     text(identity.uuid), text(identity.pci_address), text(identity.driver_version),
                     text(identity.runtime_version), text(name_of(device.status)),
                     array(device.problems, text, 6), array(device.warnings, text, 6),
                     device.memory.checked_bytes, array(device.measurements, measurement_json, 6));
}

}  // namespace

std::string to_json(const Results& results) {
  return fmt::format(R"({{
  "format": {},
  "version": {},
  "work_version": {},
  "gridmate_version": {},
  "started": {},
  "seconds": {:.1f},
  "burn_in": {},
  "tolerance": {:g},
  "passed": {},
  "problems": {},
  "warnings": {},
  "devices": {}
}}
)",
                     text(kJsonFormat), kJsonVersion, kWorkVersion, text(results.program_version),
                     text(results.started), results.seconds, results.burn_in, results.tolerance,
                     results.findings().empty(), array(results.problems, text, 2),
                     array(results.doubts, text, 2), array(results.devices, device_json, 2));
}

}  // namespace gridmate::jobs::bench
