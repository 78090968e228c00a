// The fields of each object are listed once, for reading and for writing.

#include <fmt/format.h>

#include <charconv>
#include <nlohmann/json.hpp>
#include <set>

#include "host/bench/measure/units.hpp"
#include "host/bench/output/outputs.hpp"
#include "host/formats/bytes/input_file.hpp"
#include "host/formats/text.hpp"
#include "host/system/unicode.hpp"

namespace gridmate::jobs::bench {
namespace json {
namespace {

using Json = nlohmann::ordered_json;

/// Room for some ten thousand devices.
constexpr std::size_t kMostBytes = std::size_t{256} << 20;

/// A file has a list for each gauge, beside that of the times.
struct Series {
  std::vector<Reading>& readings;
};

/// Further digits would be noise.
double rounded(fmt::format_string<double&> precision, double value) {
  const std::string digits = fmt::format(precision, value);
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

void require(bool holds, const std::string& otherwise) {
  if (!holds) throw Error(otherwise);
}

/// Has an error name the way to its field, as in "devices[0]: 'host' is missing".
void within(const std::string& name, const std::function<void()>& work) try {
  work();
} catch (const Error& error) {
  throw Error(name + ": " + error.what());
}

/// Reads the fields of an object, or writes them.
class Fields {
 public:
  Fields(Json& object, bool reads) : object_(object), reads_(reads) {}

  template <class Value>
  void field(const std::string& name, Value& value) const {
    if (reads_ && !object_.contains(name)) throw Error("'" + name + "' is missing");
    move(object_[name], value, name);
  }

  /// For a field that the first release did not write.
  template <class Value>
  void added(const std::string& name, Value& value) const {
    if (!reads_ || (object_.contains(name) && !object_[name].is_null())) field(name, value);
  }

  template <class Value>
  void move(Json& json, Value& value, const std::string& name) const {
    if constexpr (std::is_arithmetic_v<Value>) {
      if (std::is_same_v<Value, bool>) expect(json.is_boolean(), name, "true or false");
      if (std::is_same_v<Value, double>) expect(json.is_number(), name, "a number");
      if (std::is_same_v<Value, std::uint64_t>)
        expect(json.is_number_unsigned(), name, "a whole number");
      reads_ ? void(value = json.get<Value>()) : void(json = value);
    } else {
      expect(json.is_object(), name, "an object");
      if (!reads_) json = Json::object();
      within(name, [&] { Fields(json, reads_).list(value); });
    }
  }

  void move(Json& json, std::string& text, const std::string& name) const {
    expect(json.is_string() || json.is_null(), name, "text");
    if (reads_) text = json.is_null() ? "" : json.get<std::string>();
    if (reads_ || text.empty()) return;
    ByteBuffer utf8;
    system::append_as_utf8(text, utf8);
    json = utf8.view();
  }

  template <class Value>
  void move(Json& json, std::optional<Value>& value, const std::string& name) const {
    if (reads_ && !json.is_null()) value = Value{};
    if (value) move(json, *value, name);
  }

  template <class Value>
  void move(Json& json, std::vector<Value>& values, const std::string& name) const {
    expect(json.is_array(), name, "a list");
    reads_ ? values.resize(json.size()) : void(json = Json::array());
    for (std::size_t at = 0; at < values.size(); ++at)
      move(json[at], values[at], fmt::format("{}[{}]", name, at));
  }

  void list(Results& run) const {
    bool passed = run.findings().empty();
    run.seconds = rounded("{:.1f}", run.seconds);
    run.tolerance = rounded("{:g}", run.tolerance);
    field("gridmate_version", run.program_version);
    field("started", run.started);
    field("seconds", run.seconds);
    field("burn_in", run.burn_in);
    field("tolerance", run.tolerance);
    if (!reads_) field("passed", passed);
    field("problems", run.problems);
    field("warnings", run.doubts);
    field("devices", run.devices);
    added("old_run", run.old_run);
  }

 private:
  void expect(bool fits, const std::string& name, std::string_view kind) const {
    if (reads_ && !fits) throw Error(fmt::format("'{}' is not {}", name, kind));
  }

  void list(RunName& run) const {
    field("file", run.file);
    field("started", run.started);
    field("gridmate_version", run.program_version);
    field("devices", run.devices);
  }

  void list(DeviceResult& device) const {
    std::string status(name_of(device.status));
    std::optional<Telemetry> telemetry = device.telemetry;
    if (telemetry->readings.empty() && telemetry->trouble.empty()) telemetry.reset();
    field("name", device.identity.name);
    field("host", device.identity.host);
    field("kind", device.identity.kind);
    field("uuid", device.identity.uuid);
    field("pci_address", device.identity.pci_address);
    field("driver_version", device.identity.driver_version);
    field("runtime_version", device.identity.runtime_version);
    field("status", status);
    field("problems", device.problems);
    field("warnings", device.warnings);
    field("memory_checked", device.memory.checked_bytes);
    field("measurements", device.measurements);
    added("memory_free", device.memory.free_bytes);
    added("too_noisy", device.too_noisy);
    added("old_rates", device.old_rates);
    added("peer_name", device.peer_name);
    added("peer_uuid", device.peer_uuid);
    added("wrong_answer", device.mistake);
    added("telemetry", telemetry);
    const auto* const known = std::ranges::find(kStatusNames, status);
    require(known != kStatusNames.end(), formats::excerpt(status) + " is no status");
    device.status = static_cast<Status>(known - kStatusNames.begin());
    if (telemetry) device.telemetry = *telemetry;
  }

  void list(Measurement& one) const {
    one.median = rounded("{:.6g}", one.median);
    one.spread = rounded("{:.4f}", one.spread);
    field("unit", one.unit);
    field("size", one.size);
    field("median", one.median);
    field("spread", one.spread);
    field("samples", one.samples);
  }

  void list(Mistake& mistake) const {
    field("unit", mistake.unit);
    field("size", mistake.size);
    field("backend", mistake.backend);
    field("threads", mistake.threads);
    field("memory", mistake.memory);
    field("input", mistake.evidence.input);
    field("expected", mistake.evidence.expected);
    field("found", mistake.evidence.found);
  }

  void list(Telemetry& telemetry) const {
    Series series{telemetry.readings};
    added("trouble", telemetry.trouble);
    added("nominal", telemetry.nominal);
    added("readings", series);
  }

  void list(Gauges& nominal) const {
    for (std::size_t gauge = 0; gauge < kGauges.size(); ++gauge) {
      if (reads_ || nominal[gauge]) added(std::string(kGauges[gauge].key), nominal[gauge]);
    }
  }

  void list(const Series& series) const {
    std::vector<Reading>& readings = series.readings;
    const auto column = [&](std::string_view name, auto of) {
      std::vector<std::decay_t<decltype(of(readings[0]))>> values(readings.size());
      std::ranges::transform(readings, values.begin(), of);
      field(std::string(name), values);
      if (name == "seconds") readings.resize(values.size());
      require(values.size() == readings.size(),
              fmt::format("'{}' is not as long as 'seconds'", name));
      for (std::size_t at = 0; at < values.size(); ++at) of(readings[at]) = values[at];
    };
    for (Reading& reading : readings) reading.seconds = rounded("{:.3f}", reading.seconds);
    column("seconds", std::mem_fn(&Reading::seconds));
    column("throttle_reasons", std::mem_fn(&Reading::throttles));
    for (std::size_t gauge = 0; gauge < kGauges.size(); ++gauge)
      column(
          kGauges[gauge].key, [gauge](Reading & one) -> auto& { return one.values[gauge]; });
    require(std::ranges::is_sorted(readings, {}, &Reading::seconds) &&
                (readings.empty() || readings[0].seconds >= 0),
            "'seconds' does not rise from 0");
  }

  Json& object_;
  bool reads_;
};

void check_work(const std::string& name, std::uint64_t size) {
  const Unit* unit = find_unit(name);
  if (unit == nullptr) throw Error(formats::excerpt(name) + " is no unit");
  require(std::ranges::count(unit->sizes, size) > 0, fmt::format("{} has no size {}", name, size));
}

void check_rates(const std::vector<Measurement>& rates) {
  constexpr double kLeastRate = 1e-9;  // a ratio to less could be infinite
  for (const Measurement& one : rates) {
    check_work(one.unit, one.size);
    require(one.median >= kLeastRate, "'median' is too low to be a rate");
    require(one.spread >= 0, "'spread' is below 0");
    require(one.samples > 0, "'samples' is 0");
  }
}

void check_device(const DeviceResult& device) {
  constexpr std::uint64_t kMostThreads = 1 << 16;
  check_rates(device.measurements);
  check_rates(device.old_rates);
  require((device.status == Status::kOk) == device.problems.empty(),
          "'status' and 'problems' disagree");
  if (const std::optional<Mistake>& mistake = device.mistake) {
    if (mistake->unit != kMemoryCheck) check_work(mistake->unit, mistake->size);
    require(std::ranges::count(kBackendNames, mistake->backend) > 0,
            formats::excerpt(mistake->backend) + " is no backend");
    require(mistake->threads <= kMostThreads, "'threads' is too large");
  }
  for (const Measurement& one : device.measurements) {
    require(device.find(one.unit, one.size) == &one,
            fmt::format("it has two measurements of {} at size {}", one.unit, one.size));
  }
  // A gap in a ladder would let a device that ends there go without comparison.
  for (const Unit& unit : device.is_sound() ? units() : std::span<const Unit>()) {
    const std::uint64_t least = unit.is_in_every_run ? unit.sizes.front() : 0;
    const std::uint64_t largest = std::max(device.largest_size(unit.name), least);
    for (const std::uint64_t size : unit.sizes) {
      require(size > largest || device.find(unit.name, size) != nullptr,
              fmt::format("it has no measurement of {} ({})", unit.name, unit.describe(size)));
    }
  }
}

void check_versions(Json& root) {
  require(root.is_object() && root["format"] == kJsonFormat,
          "it was not written by `gridmate bench " + spelt(OptionName{"json"}) + "`");
  const Fields fields(root, true);
  std::uint64_t version = 0;
  fields.field("version", version);
  require(version == kJsonVersion,
          fmt::format("its format is version {}{}, and this gridmate reads version {}", version,
                      version > kJsonVersion ? ", which is newer" : "", kJsonVersion));
  fields.field("work_version", version);
  require(version == kWorkVersion,
          fmt::format("it timed version {} of the work, and this gridmate does version {}", version,
                      kWorkVersion));
}

/// Programs disagree on which of two equal keys counts, so those are refused.
Json parse(std::string_view text) try {
  constexpr int kDeepest = 32;
  std::vector<std::set<std::string>> keys;
  return Json::parse(text, [&](int depth, Json::parse_event_t event, const Json& key) {
    require(depth < kDeepest, "it is nested too deeply");
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(key.get<std::string>()).second)
      throw Error(formats::excerpt(key.get<std::string>()) + " is given twice");
    return true;
  });
} catch (const Json::exception& error) {
  const std::string_view cause = error.what();
  throw Error("it is not JSON:" + system::printable(cause.substr(cause.find(']') + 1, 200)));
}

Results run_in(std::string_view text) {
  require(text.size() <= kMostBytes,
          "it is too large to be from `gridmate bench " + spelt(OptionName{"json"}) + "`");
  formats::consume(text, formats::kUtf8Mark);
  require(!trim(text).empty(), "it is empty");
  Json root = parse(text);
  check_versions(root);
  Results results;
  Fields(root, true).list(results);
  require(results.tolerance >= 0 && results.tolerance <= 1, "'tolerance' is not from 0 to 1");
  for (std::size_t at = 0; at < results.devices.size(); ++at)
    within(fmt::format("devices[{}]", at), [&] { check_device(results.devices[at]); });
  return results;
}

}  // namespace
}  // namespace json

std::string to_json(Results results) {
  json::Json run{
      {"format", kJsonFormat}, {"version", kJsonVersion}, {"work_version", kWorkVersion}};
  json::Fields(run, false).list(results);
  // Otherwise DEL and the C1 controls in a name would reach a terminal as they are.
  return run.dump(2, ' ', /*ensure_ascii=*/true) + '\n';
}

std::string to_json(std::vector<DeviceResult> devices) {
  json::Json list;
  json::Fields(list, false).move(list, devices, "devices");
  return list.dump();
}

std::vector<DeviceResult> devices_in(std::string_view text) {
  json::Json list = json::parse(text);
  std::vector<DeviceResult> devices;
  json::Fields(list, true).move(list, devices, "devices");
  return devices;
}

Results read_run(const std::string& path, std::string_view doing) {
  formats::Reader reader(formats::stream_from_file(std::make_shared<formats::InputFile>(path)));
  try {
    reader.look_ahead(json::kMostBytes + 1);
    Results results = json::run_in(reader.peek());
    results.file = path;
    return results;
  } catch (const Error& error) {
    throw Error(fmt::format("cannot {} {}: {}", doing, path, error.what()));
  }
}

}  // namespace gridmate::jobs::bench
