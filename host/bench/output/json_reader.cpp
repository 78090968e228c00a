#include <fmt/format.h>

#include <algorithm>

#include "core/diagnostic.hpp"
#include "host/bench/measure/units.hpp"
#include "host/bench/output/json_fields.hpp"
#include "host/bench/output/outputs.hpp"
#include "host/cluster/devices.hpp"
#include "host/formats/bytes/input_file.hpp"
#include "host/formats/text.hpp"

namespace gridmate::jobs::bench {
namespace json {
namespace {

/// Room for some ten thousand devices.
constexpr std::size_t kMostBytes = std::size_t{256} << 20;

/// No run measures less, and a ratio to less could be infinite.
constexpr double kLeastRate = 1e-9;

void require_known_work(const std::string& name, std::uint64_t size) {
  const Unit* unit = find_unit(name);
  if (unit == nullptr) throw Error(formats::excerpt(name) + " is no unit");
  if (std::ranges::count(unit->sizes, size) == 0)
    throw Error(fmt::format("{} has no size {}", name, size));
}

Measurement read_measurement(element object) {
  Measurement one{text_field(object, "unit"), whole_number(object, "size"),
                  field<double>(object, "median", "a number"),
                  field<double>(object, "spread", "a number"), whole_number(object, "samples")};
  require_known_work(one.unit, one.size);
  if (one.median < kLeastRate) throw Error("'median' is too low to be a rate");
  if (one.spread < 0) throw Error("'spread' is below 0");
  if (one.samples == 0) throw Error("'samples' is 0");
  return one;
}

/// A gap in a ladder would let a device that ends there go without comparison.
void require_whole_ladders(const DeviceResult& device) {
  for (const Unit& unit : units()) {
    const std::uint64_t least = unit.is_in_every_run ? unit.sizes.front() : 0;
    const std::uint64_t largest = std::max(device.largest_size(unit.name), least);
    for (const std::uint64_t size : unit.sizes) {
      if (size > largest || device.find(unit.name, size) != nullptr) continue;
      throw Error(fmt::format("it has no measurement of {} ({})", unit.name, unit.describe(size)));
    }
  }
}

void require_distinct_measurements(const DeviceResult& device) {
  for (const Measurement& one : device.measurements) {
    if (device.find(one.unit, one.size) == &one) continue;
    throw Error(fmt::format("it has two measurements of {} at size {}", one.unit, one.size));
  }
}

Mistake read_mistake(element object) {
  constexpr std::uint64_t kMostThreads = 1 << 16;
  Mistake mistake{
      text_field(object, "unit"),
      whole_number(object, "size"),
      text_field(object, "backend"),
      whole_number(object, "threads"),
      whole_number(object, "memory"),
      {text_field(object, "input"), text_field(object, "expected"), text_field(object, "found")}};
  if (mistake.unit != kMemoryCheck) require_known_work(mistake.unit, mistake.size);
  if (std::ranges::count(kBackendNames, mistake.backend) == 0)
    throw Error(formats::excerpt(mistake.backend) + " is no backend");
  if (mistake.threads > kMostThreads) throw Error("'threads' is too large");
  return mistake;
}

std::vector<Reading> read_readings(element object) {
  const auto times = list(object, "seconds", as_number_or_null<double>);
  const auto column = [&](std::string_view name, const auto& read) {
    auto values = list(object, name, read);
    if (values.size() != times.size())
      throw Error(fmt::format("'{}' is not as long as 'seconds'", name));
    return values;
  };
  const auto throttles = column("throttle_reasons", as_number_or_null<std::uint64_t>);
  std::vector<Reading> readings;
  for (std::size_t at = 0; at < times.size(); ++at) {
    const double seconds = times[at].value_or(-1);
    if (seconds < (at == 0 ? 0 : readings.back().seconds))
      throw Error("'seconds' does not rise from 0");
    readings.push_back({seconds, {}, throttles[at]});
  }
  for (std::size_t gauge = 0; gauge < kGauges.size(); ++gauge) {
    const auto values = column(kGauges[gauge].key, as_number_or_null<double>);
    for (std::size_t at = 0; at < values.size(); ++at) readings[at].values[gauge] = values[at];
  }
  return readings;
}

Gauges read_nominal(element object) {
  Gauges nominal;
  for (std::size_t gauge = 0; gauge < kGauges.size(); ++gauge)
    nominal[gauge] =
        part(object, kGauges[gauge].key, as_number_or_null<double>).value_or(std::nullopt);
  return nominal;
}

Telemetry read_telemetry(element object) {
  return {part(object, "readings", read_readings).value_or(std::vector<Reading>()),
          part(object, "nominal", read_nominal).value_or(Gauges()), text_field(object, "trouble")};
}

/// The first release wrote none of these.
void read_additions(element object, DeviceResult& device) {
  if (has(object, "memory_free")) device.memory.free_bytes = whole_number(object, "memory_free");
  if (has(object, "too_noisy"))
    device.too_noisy = field<bool>(object, "too_noisy", "true or false");
  if (has(object, "old_rates")) device.old_rates = list(object, "old_rates", read_measurement);
  device.peer_name = part(object, "peer_name", as_text).value_or("");
  device.peer_uuid = part(object, "peer_uuid", as_text).value_or("");
  device.mistake = part(object, "wrong_answer", read_mistake);
  device.telemetry = part(object, "telemetry", read_telemetry).value_or(Telemetry());
}

RunName read_run_name(element object) {
  return {text_field(object, "file"), text_field(object, "started"),
          text_field(object, "gridmate_version"), text_field(object, "devices")};
}

DeviceResult read_device(element object) {
  DeviceResult device{
      .identity = {text_field(object, "name"), text_field(object, "host"),
                   text_field(object, "kind"), text_field(object, "uuid"),
                   text_field(object, "pci_address"), text_field(object, "driver_version"),
                   text_field(object, "runtime_version")},
      .problems = list(object, "problems", as_text),
      .warnings = list(object, "warnings", as_text),
      .measurements = list(object, "measurements", read_measurement),
      .memory = {whole_number(object, "memory_checked")}};
  read_additions(object, device);
  const std::string status = text_field(object, "status");
  const auto index = std::ranges::find(kStatusNames, status) - kStatusNames.begin();
  if (index == std::ssize(kStatusNames)) throw Error(formats::excerpt(status) + " is no status");
  device.status = static_cast<Status>(index);
  if ((device.status == Status::kOk) != device.problems.empty())
    throw Error("'status' and 'problems' disagree");
  require_distinct_measurements(device);
  if (device.is_sound()) require_whole_ladders(device);
  return device;
}

void require_our_versions(element root) {
  std::string_view format;
  if (root["format"].get(format) != simdjson::SUCCESS || format != kJsonFormat) {
    throw Error("it was not written by `gridmate bench " + spelt(OptionName{"json"}) + "`");
  }
  if (const std::uint64_t version = whole_number(root, "version"); version != kJsonVersion) {
    throw Error(fmt::format("its format is version {}{}, and this gridmate reads version {}",
                            version, version > kJsonVersion ? ", which is newer" : "",
                            kJsonVersion));
  }
  if (const std::uint64_t work = whole_number(root, "work_version"); work != kWorkVersion) {
    throw Error(fmt::format("it timed version {} of the work, and this gridmate does version {}",
                            work, kWorkVersion));
  }
}

Results parse(std::string_view json) {
  if (json.size() > kMostBytes)
    throw Error("it is too large to be from `gridmate bench " + spelt(OptionName{"json"}) + "`");
  formats::consume(json, formats::kUtf8Mark);
  if (trim(json).empty()) throw Error("it is empty");
  simdjson::dom::parser parser;
  element root;
  if (const auto failure = parser.parse(json.data(), json.size()).get(root)) {
    throw Error(fmt::format("it is not JSON: {}", simdjson::error_message(failure)));
  }
  require_our_versions(root);
  require_distinct_keys(root);
  Results results{text_field(root, "gridmate_version"),
                  text_field(root, "started"),
                  field<double>(root, "seconds", "a number"),
                  field<bool>(root, "burn_in", "true or false"),
                  field<double>(root, "tolerance", "a number"),
                  list(root, "devices", read_device),
                  list(root, "problems", as_text),
                  list(root, "warnings", as_text),
                  part(root, "old_run", read_run_name)};
  if (results.tolerance < 0 || results.tolerance > 1) throw Error("'tolerance' is not from 0 to 1");
  return results;
}

}  // namespace
}  // namespace json

Results read_run(const std::string& path, std::string_view doing) {
  formats::Reader reader(formats::stream_from_file(std::make_shared<formats::InputFile>(path)));
  try {
    std::string text;
    for (std::string_view bytes;
         text.size() <= json::kMostBytes && !(bytes = reader.peek()).empty();) {
      text += bytes;
      reader.skip(bytes.size());
    }
    Results results = json::parse(text);
    results.file = path;
    return results;
  } catch (const Error& error) {
    throw Error(fmt::format("cannot {} {}: {}", doing, path, error.what()));
  }
}

}  // namespace gridmate::jobs::bench
