#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "host/bench/measure/units.hpp"
#include "host/bench/output/outputs.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::jobs::bench {
namespace {

using Json = nlohmann::ordered_json;

/// Null if it is empty.
Json text(std::string_view bytes) {
  if (bytes.empty()) return nullptr;
  ByteBuffer utf8;
  system::append_as_utf8(bytes, utf8);
  return utf8.view();
}

/// Further digits would be noise.
double rounded(fmt::format_string<double&> precision, double value) {
  const std::string digits = fmt::format(precision, value);
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

template <class Value, class Write>
Json array(const std::vector<Value>& values, const Write& write) {
  Json items = Json::array();
  for (const Value& value : values) items.push_back(write(value));
  return items;
}

Json measurement_json(const Measurement& one) {
  return {{"unit", text(one.unit)},
          {"size", one.size},
          {"median", rounded("{:.6g}", one.median)},
          {"spread", rounded("{:.4f}", one.spread)},
          {"samples", one.samples}};
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

/// A list for each gauge, beside that of the times.
Json telemetry_json(const Telemetry& telemetry) {
  if (telemetry.readings.empty() && telemetry.trouble.empty()) return nullptr;
  Json readings{
      {"seconds", array(telemetry.readings,
                        [](const Reading& one) { return rounded("{:.3f}", one.seconds); })},
      {"throttle_reasons",
       array(telemetry.readings, [](const Reading& one) { return or_null(one.throttles); })}};
  Json nominal = Json::object();
  for (std::size_t gauge = 0; gauge < kGauges.size(); ++gauge) {
    const std::string key(kGauges[gauge].key);
    readings[key] =
        array(telemetry.readings, [&](const Reading& one) { return or_null(one.values[gauge]); });
    if (telemetry.nominal[gauge]) nominal[key] = or_null(telemetry.nominal[gauge]);
  }
  return {{"trouble", text(telemetry.trouble)}, {"nominal", nominal}, {"readings", readings}};
}

Json mistake_json(const std::optional<Mistake>& mistake) {
  if (!mistake) return nullptr;
  return {{"unit", text(mistake->unit)},
          {"size", mistake->size},
          {"backend", text(mistake->backend)},
          {"threads", mistake->threads},
          {"memory", mistake->memory},
          {"input", text(mistake->evidence.input)},
          {"expected", text(mistake->evidence.expected)},
          {"found", text(mistake->evidence.found)}};
}

Json run_name_json(const std::optional<RunName>& run) {
  if (!run) return nullptr;
  return {{"file", text(run->file)},
          {"started", text(run->started)},
          {"gridmate_version", text(run->program_version)},
          {"devices", text(run->devices)}};
}

Json device_json(const DeviceResult& device) {
  const Identity& identity = device.identity;
  return {{"name", text(identity.name)},
          {"host", text(identity.host)},
          {"kind", text(identity.kind)},
          {"uuid", text(identity.uuid)},
          {"pci_address", text(identity.pci_address)},
          {"driver_version", text(identity.driver_version)},
          {"runtime_version", text(identity.runtime_version)},
          {"status", name_of(device.status)},
          {"problems", array(device.problems, text)},
          {"warnings", array(device.warnings, text)},
          {"memory_checked", device.memory.checked_bytes},
          {"measurements", array(device.measurements, measurement_json)},
          {"memory_free", device.memory.free_bytes},
          {"too_noisy", device.too_noisy},
          {"old_rates", array(device.old_rates, measurement_json)},
          {"peer_name", text(device.peer_name)},
          {"peer_uuid", text(device.peer_uuid)},
          {"wrong_answer", mistake_json(device.mistake)},
          {"telemetry", telemetry_json(device.telemetry)}};
}

}  // namespace

std::string to_json(const Results& results) {
  const Json run{{"format", kJsonFormat},
                 {"version", kJsonVersion},
                 {"work_version", kWorkVersion},
                 {"gridmate_version", text(results.program_version)},
                 {"started", text(results.started)},
                 {"seconds", rounded("{:.1f}", results.seconds)},
                 {"burn_in", results.burn_in},
                 {"tolerance", rounded("{:g}", results.tolerance)},
                 {"passed", results.findings().empty()},
                 {"problems", array(results.problems, text)},
                 {"warnings", array(results.doubts, text)},
                 {"devices", array(results.devices, device_json)},
                 {"old_run", run_name_json(results.old_run)}};
  // Otherwise DEL and the C1 controls in a name would reach a terminal as they are.
  return run.dump(2, ' ', /*ensure_ascii=*/true) + '\n';
}

}  // namespace gridmate::jobs::bench
